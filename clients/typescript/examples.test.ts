import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { removeFolder, scratchFolder } from '../../e2e/support/app.ts';
import { build } from '../../e2e/support/build.ts';
import { sharedApp } from '../../e2e/support/in-process.ts';

const root = join(import.meta.dirname, '../..');
const examples = [
  ...readFileSync(join(root, 'docs/typescript.md'), 'utf8').matchAll(/^## (.+)\n\n```js\n([\s\S]+?)^```/gm),
];

/** What each example prints. The scripted models repeat what memdesk gave them. */
const PRINTS = {
  'The core API': 'A person has to approve that first.\nStaging runs Postgres 16.',
  'AI SDK middleware': 'Deploy only with a green build.',
  "Anthropic's memory tool": 'File created successfully at: /memories/style.md',
  'LangGraph store': 'Noted: I am allergic to walnuts.',
};

const MODEL = `import { MockLanguageModelV3 } from 'ai/test';
export const model = new MockLanguageModelV3({
  doGenerate: ({ prompt }) => ({
    content: [{ type: 'text', text: prompt[0].content }],
    finishReason: { unified: 'stop' },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }),
});`;

const anthropic = createServer(async (request, response) => {
  const result = (await json(request)).messages.at(-1).content[0].content;
  const input = { command: 'create', path: '/memories/style.md', file_text: 'Prefers tabs' };
  const block = result
    ? { type: 'text', text: result }
    : { type: 'tool_use', id: 'toolu_1', name: 'memory', input };
  response.setHeader('content-type', 'application/json');
  response.end(
    JSON.stringify({
      role: 'assistant',
      content: [block],
      stop_reason: result ? 'end_turn' : 'tool_use',
      usage: {},
    }),
  );
}).listen(0, '127.0.0.1');
await once(anthropic, 'listening');

build('client');
const app = await sharedApp();
const { token } = await app.agent('example', ['default']);
await app.owner.post('/memories', { text: PRINTS['AI SDK middleware'], kind: 'constraint' });
const folder = scratchFolder();
mkdirSync(join(folder, 'node_modules'));
symlinkSync(root, join(folder, 'node_modules/memdesk'), 'junction');
for (const name of ['ai', '@anthropic-ai', '@langchain']) {
  symlinkSync(join(root, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
}
writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
writeFileSync(join(folder, 'model.js'), MODEL);
afterAll(() => {
  anthropic.close();
  removeFolder(folder);
});

test.each(Object.entries(PRINTS))(
  "the manual's example runs on the built package: %s",
  async (title, printed) => {
    expect(examples.map(([, heading]) => heading)).toEqual(Object.keys(PRINTS));
    writeFileSync(join(folder, 'example.js'), examples.find(([, heading]) => heading === title)[2]);
    const env = {
      MEMDESK_URL: app.url,
      MEMDESK_TOKEN: token,
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${anthropic.address().port}`,
      ANTHROPIC_API_KEY: 'scripted',
      HOME: folder,
    };
    const { stdout } = await promisify(execFile)(process.execPath, ['example.js'], { cwd: folder, env });
    expect(stdout).toContain(printed);
  },
);
