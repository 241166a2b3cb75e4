import { Command } from 'commander';
import { expect, test } from 'vitest';
import { sharedApp } from '../../e2e/support/in-process.ts';
import { limits } from '../../shared/limits.ts';

const app = await sharedApp();
const commands = import.meta.glob(['../cli/commands/*.ts', '!**/*.test.ts'], {
  eager: true,
  import: 'default',
});

const code = (text) => `\`${text}\``;
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
const fields = ({ properties = {}, required = [] } = {}) =>
  Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
const listed = (names) => (names.length > 0 ? code(names.join(', ')) : '');

function who(roles) {
  if (roles.length === 5) return 'all';
  return roles.length === 4 && !roles.includes('agent') ? 'people' : roles.join(', ');
}

async function routes() {
  const { paths } = await app.owner.get('/openapi.json');
  return Object.keys(paths)
    .sort()
    .flatMap((path) =>
      Object.entries(paths[path]).map(([method, { summary, parameters, requestBody, 'x-roles': roles }]) => {
        const queried = parameters
          .filter((one) => one.in === 'query')
          .map((one) => (one.required ? one.name : `${one.name}?`));
        const input = [...queried, ...fields(requestBody?.content['application/json'].schema)];
        return [
          code(`${method.toUpperCase()} ${path.replace('/v1', '')}`),
          summary,
          listed(input),
          who(roles),
        ];
      }),
    );
}

async function tools() {
  const { client } = await app.mcp((await app.agent()).token);
  return (await client.listTools()).tools.map((tool) => [
    code(tool.name),
    tool.description,
    listed(fields(tool.inputSchema)),
  ]);
}

const SHARED_FLAGS = ['--data-dir', '--demo', '--token', '--json'];

function commandRows(command, parents) {
  const words = [...parents, command.name()];
  const operands = command.registeredArguments.map((one) =>
    one.required ? one.name().toUpperCase() : `[${one.name().toUpperCase()}]`,
  );
  const flags = command.options.map(({ long }) => long).filter((flag) => !SHARED_FLAGS.includes(flag));
  const row = [code([...words, ...operands].join(' ')), command.description(), listed(flags)];
  return [row, ...command.commands.flatMap((child) => commandRows(child, words))];
}

// After a change to a route, a tool, a command or a limit: npx vitest run reference --update
test('the reference in the manual is current', async () => {
  const program = new Command('memdesk');
  for (const add of Object.values(commands)) add(program);
  const page = [
    '# Reference',
    'This page is generated from the code. [The API](api.md) explains what all routes share, and `GET /v1/openapi.json` has every field. A `?` marks an optional field.',
    '## MCP tools',
    table(['Tool', 'What the model is told', 'Arguments'], await tools()),
    '## Commands',
    `Bare \`memdesk\` opens the app. Every command has \`--help\`. Those that talk to the runtime also take ${SHARED_FLAGS.map(code).join(', ')}.`,
    table(
      ['Command', 'Does', 'Options'],
      program.commands.flatMap((command) => commandRows(command, [])),
    ),
    '## Routes',
    table(['Under `/v1`', 'Does', 'Fields', 'Who'], await routes()),
    '## Limits',
    table(
      ['Limit', 'Value'],
      Object.entries(limits).map(([name, value]) => [code(name), value.toLocaleString('en-US')]),
    ),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/reference.md');
});
