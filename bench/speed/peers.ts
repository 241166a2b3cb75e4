// The peers, behind the same few steps as memdesk. `recall` and `write` give the time of each call.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { requireHits, residentOf, timeEach } from './measure.ts';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export async function startLibrary(name, folder) {
  const env = { ...process.env, MEM0_TELEMETRY: 'false', MEM0_DIR: folder };
  const child = fork(pathOf('library.js'), [name, folder], { env, execArgv: [] });
  const exited = once(child, 'exit');
  async function reply() {
    const [message] = await Promise.race([once(child, 'message'), exited]);
    if (typeof message !== 'object' || message === null) throw new Error(`${name} ended early.`);
    return message.result;
  }
  const step = (step) => (texts, width) => {
    child.send({ step, texts, width });
    return reply();
  };
  await reply();
  return {
    load: step('load'),
    recall: step('recall'),
    write: step('write'),
    writeTogether: step('writeTogether'),
    resident: () => residentOf(child.pid),
    async stop() {
      child.kill();
      await exited;
    },
  };
}

/** The reference MCP memory server, over stdio, its only transport. A memory is an entity with one observation. */
export async function startServerMemory(folder) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [pathOf('../node_modules/@modelcontextprotocol/server-memory/dist/index.js')],
      env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') },
      stderr: 'ignore',
    }),
  );
  async function search(query) {
    const { structuredContent } = await client.callTool({ name: 'search_nodes', arguments: { query } });
    requireHits(structuredContent.entities, 'server-memory');
  }
  return { recall: (queries) => timeEach(queries, search), stop: () => client.close() };
}

/** Its file as it would write it. `create_entities` compares each new name with every other. */
export const serverMemoryFile = (texts) =>
  texts
    .map((text, n) =>
      JSON.stringify({ type: 'entity', name: `m${n}`, entityType: 'fact', observations: [text] }),
    )
    .join('\n');
