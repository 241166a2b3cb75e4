// npm run bench -- import [ROWS]
// Imports a CSV file of ROWS memories and a transcript of ROWS / 5 turns, while an agent keeps recalling.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { removeFolder, scratchFolder } from '../e2e/support/app.ts';
import { runCli, spawnApp } from '../e2e/support/runtime.ts';

const rows = Number(process.argv[2] ?? 50_000);
const folder = scratchFolder();
const app = await spawnApp();
const agent = await app.agent('reader', ['default']);

const sentence = (row) => `Service ${row % 997} on host ${row} keeps its logs for ${row % 31} days.`;

function transcriptRow(row) {
  const type = row % 20 === 0 ? 'user' : 'assistant';
  const message = { content: sentence(row).repeat(10), usage: { input_tokens: row, output_tokens: 90 } };
  return JSON.stringify({
    type,
    sessionId: `run-${Math.floor(row / 500)}`,
    timestamp: new Date(row * 1000),
    message,
  });
}

function file(name, lines) {
  writeFileSync(join(folder, name), lines.join('\n'));
  return join(folder, name);
}

async function measure(step, ...args) {
  const started = performance.now();
  let result = null;
  runCli([...args, '--data-dir', app.dataDir, '--json']).then((ended) => {
    result = ended;
  });
  const waits = [];
  while (!result) {
    const asked = performance.now();
    await agent.post('/recall', { query: 'host 4242' });
    waits.push(Math.round(performance.now() - asked));
    await pause(100);
  }
  if (result.code !== 0) throw new Error(result.stderr);
  waits.sort((a, b) => a - b);
  const seconds = Number(((performance.now() - started) / 1000).toFixed(1));
  const recall = { medianRecallMs: waits[waits.length >> 1], slowestRecallMs: waits.at(-1) };
  return { step, count: JSON.parse(result.stdout).count, seconds, ...recall };
}

try {
  const csv = file('memories.csv', ['text', ...Array.from({ length: rows }, (_, row) => sentence(row))]);
  const transcript = file(
    'run.jsonl',
    Array.from({ length: rows / 5 }, (_, row) => transcriptRow(row)),
  );
  console.table([
    await measure('preview CSV', 'import', csv, '--dry-run'),
    await measure('import CSV', 'import', csv),
    await measure('import it again', 'import', csv),
    await measure('import transcript', 'import', transcript),
    await measure('export CSV', 'export', join(folder, 'out.csv')),
  ]);
} finally {
  await app.close();
  removeFolder(folder);
}
