// The main job, through an installed package. It is copied beside that package and run there.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Memdesk } from 'memdesk/client';

const [cli, dataDir] = process.argv.slice(2);
const owner = new Memdesk();
const { token } = await owner.createAgent('installed');
const agent = new Client({ name: 'check', version: '1' });
const env = { ...process.env, MEMDESK_TOKEN: token };
await agent.connect(
  new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp', '--data-dir', dataDir], env }),
);
const tool = async (name, input) => (await agent.callTool({ name, arguments: input })).structuredContent;
const context = async () =>
  JSON.stringify(await agent.callTool({ name: 'context', arguments: { query: 'staging database' } }));

await tool('remember', { text: 'The staging database is Postgres 16.' });
const proposal = await tool('remember', { kind: 'constraint', text: 'Never deploy on Fridays.' });
assert.equal(proposal.status, 'pending');
assert.match(await context(), /Postgres 16/);
assert.doesNotMatch(await context(), /Fridays/);

await owner.approve(proposal);
assert.match(await context(), /Fridays/);

const { plan } = await owner.previewPurge({ text: 'Fridays' });
await owner.purge(plan, 'A check of the install');
assert.doesNotMatch(await context(), /Fridays/);
assert.equal((await owner.verify()).ok, true);
await agent.close();
