import { expect, test } from 'vitest';
import { sharedApp } from '../e2e/support/in-process.ts';
import { commands, problemCodes, routesOf, toolsOf } from '../e2e/support/surface.ts';
import { limits } from '../shared/limits.ts';

const app = await sharedApp();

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

const SHARED_FLAGS = ['--data-dir', '--demo', '--token', '--json'];

function commandRow({ words, command }) {
  const operands = command.registeredArguments.map((one) =>
    one.required ? one.name().toUpperCase() : `[${one.name().toUpperCase()}]`,
  );
  const flags = command.options.map(({ long }) => long).filter((flag) => !SHARED_FLAGS.includes(flag));
  return [code([...words, ...operands].join(' ')), command.description(), listed(flags)];
}

// After a change to a route, a tool, a command or a limit: npx vitest run reference --update
test('the reference in the manual is current', async () => {
  const tools = (await toolsOf(app)).map((tool) => [
    code(tool.name),
    tool.description,
    listed(fields(tool.inputSchema)),
  ]);
  const routes = (await routesOf(app)).map(({ name, summary, input, roles }) => [
    code(name),
    summary,
    listed(fields(input)),
    who(roles),
  ]);
  const page = [
    '# Reference',
    'This page is generated from the code. [The API](api.md) explains what all routes share, and `GET /v1/openapi.json` has every field. A `?` marks an optional field.',
    '## MCP tools',
    table(['Tool', 'What the model is told', 'Arguments'], tools),
    '## Commands',
    `Bare \`memdesk\` opens the app. Every command has \`--help\`. Those that talk to the runtime also take ${SHARED_FLAGS.map(code).join(', ')}.`,
    table(['Command', 'Does', 'Options'], commands().map(commandRow)),
    '## Routes',
    table(['Under `/v1`', 'Does', 'Fields', 'Who'], routes),
    '## Problems',
    table(
      ['Status', 'Codes'],
      problemCodes().map(([status, codes]) => [status, listed(codes)]),
    ),
    '## Limits',
    table(
      ['Limit', 'Value'],
      Object.entries(limits).map(([name, value]) => [code(name), value.toLocaleString('en-US')]),
    ),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../docs/reference.md');
});
