import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedApp } from '../../e2e/support/in-process.ts';
import { runCli } from '../../e2e/support/runtime.ts';

const app = await sharedApp();
const cli = (args, options = {}) => runCli([...args, '--data-dir', app.dataDir], options);
const json = async (args, options = {}) => JSON.parse((await cli([...args, '--json'], options)).stdout);

test('the help lists a command for each file', async () => {
  const { stdout } = await runCli(['--help']);
  const names = readdirSync(new URL('./commands', import.meta.url)).flatMap(
    (file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? [],
  );
  expect(names).toEqual(expect.arrayContaining(['serve', 'mcp', 'status', 'remember', 'recall', 'verify']));
  for (const name of names) expect(stdout).toMatch(new RegExp(`^  ${name}\\b`, 'm'));
});

test('remember, recall, status and verify find the runtime through its folder', async () => {
  const { id } = await json(['remember', '-', '--kind', 'note', '--path', 'studio/kiln'], {
    input: 'The kiln fires on Mondays.',
  });
  const [recalled, status, verified] = await Promise.all([
    json(['recall', 'kiln']),
    json(['status']),
    json(['verify']),
  ]);
  expect(recalled.items).toMatchObject([{ id, text: 'The kiln fires on Mondays.' }]);
  expect(status).toMatchObject({ url: app.url, memories: 1 });
  expect(verified.ok).toBe(true);
  expect((await json(['ledger', '--about', id, '--space', 'default'])).items).toMatchObject([
    { channel: 'cli', did: 'wrote a note' },
  ]);
});

test("a memory's terminal escapes are spelled out, and JSON still holds them exactly", async () => {
  const text = 'Glaze \u001b[2J\u009b31m\u202eevil\r';
  await app.owner.post('/memories', { text });
  const [words, data] = await Promise.all([cli(['recall', 'glaze']), cli(['recall', 'glaze', '--json'])]);
  expect(words.stdout).toContain('Glaze \\u001b[2J\\u009b31m\\u202eevil');
  expect(data.stdout.trim()).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(JSON.parse(data.stdout).items[0].text).toBe(text);
});

test.each([
  [['status', '--data-dir', join(app.dataDir, 'nowhere')], /isn't running.*memdesk serve/],
  [['serve', '--port', 'eighty'], /whole number from 0 to 65535/],
  [['serve', '--port', '0', '--data-dir', app.dataDir], new RegExp(app.url)],
  [['remembr', 'something'], /unknown command 'remembr'/],
  [['mcp', '--data-dir', app.dataDir], /MEMDESK_TOKEN/],
])('%j fails and says why', async (args, message) => {
  const { code, stderr } = await runCli(args);
  expect(stderr).toMatch(message);
  expect(code).toBe(1);
});
