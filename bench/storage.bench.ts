// The ledger alone, on real Chromium: npm run bench -- storage [--memories 100000] [--others 900000]
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { removeFolder, scratchFolder } from '../e2e/support/app.ts';
import { noted, openTestLedger, origin, remarked } from '../e2e/support/ledger.ts';
import { figure, median, megabytesIn, timed } from './speed/measure.ts';

const { values } = parseArgs({
  options: {
    memories: { type: 'string', default: '100000' },
    others: { type: 'string', default: '900000' },
    open: { type: 'string' },
  },
});
const [memories, others] = [Number(values.memories), Number(values.others)];
const CHANGE = 50;
const text = (n: number) => `Item ${n} `.padEnd(200, 'of about two hundred characters ');
const show = (label: string, value: number, unit: string) =>
  console.log(`${label.padEnd(44)}${figure(value).padStart(9)} ${unit}`);

type Desk = Awaited<ReturnType<typeof openTestLedger>>;

async function measureWrites({ remark }: Desk): Promise<void> {
  const times: number[] = [];
  for (let n = 0; n < 1000; n++) times.push(await timed(() => remark(text(n))));
  show('One durable write, median', median(times), 'ms');
  const writer = async () => {
    for (let n = 0; n < 250; n++) await remark(text(n));
  };
  show(
    'Durable writes, 16 in flight',
    4e6 / (await timed(() => Promise.all(Array.from({ length: 16 }, writer)))),
    'a second',
  );
}

/** Memories are spread evenly among the others, each of which was served five earlier receipts. */
async function fill({ ledger }: Desk): Promise<void> {
  const total = memories + others;
  const served: string[] = [];
  const change = (from: number) =>
    ledger.write(origin, (tx) => {
      for (let n = from; n < Math.min(total, from + CHANGE); n++) {
        const draft = { data: { n }, body: { text: text(n) } };
        const isMemory = Math.floor(((n + 1) * memories) / total) > Math.floor((n * memories) / total);
        if (isMemory) served.push(tx.append(noted, draft).id);
        else tx.append(remarked, { ...draft, served: served.slice(-5) });
      }
    });
  for (let from = 0; from < total; from += 4 * CHANGE) {
    await Promise.all([0, 1, 2, 3].map((at) => change(from + at * CHANGE)));
  }
}

/** In a process of its own, so that its memory is that of a start. */
function measureOpen(dataDir: string): { ms: number; rss: number } {
  const args = [...process.execArgv, '--expose-gc', fileURLToPath(import.meta.url), '--open', dataDir];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

async function withDesk(dataDir: string, use: (desk: Desk) => Promise<void>): Promise<void> {
  const desk = await openTestLedger(dataDir);
  await use(desk).finally(() => desk.ledger.close());
}

function showOpen(label: string, dataDir: string): void {
  const opens = [1, 2, 3].map(() => measureOpen(dataDir));
  show(`${label}: open and replay, median`, median(opens.map(({ ms }) => ms)), 'ms');
  show(`${label}: resident memory`, median(opens.map(({ rss }) => rss)) / 1e6, 'MB');
}

async function measureAll(dataDir: string): Promise<void> {
  showOpen('Empty', dataDir);
  await withDesk(dataDir, async (desk) => {
    await measureWrites(desk);
    show('Filling', (1000 * (memories + others)) / (await timed(() => fill(desk))), 'receipts a second');
  });
  showOpen('Filled', dataDir);
  for (const part of ['store', 'journal', 'keys', 'cache'].filter((name) =>
    existsSync(join(dataDir, name)),
  )) {
    show(`Disk: ${part}/`, megabytesIn(join(dataDir, part)), 'MB');
  }
  await withDesk(dataDir, async ({ ledger, notes, erase }) => {
    const doomed = [...notes.keys()].filter((_, at) => at % 2 === 0).slice(0, 10_000);
    show(`Erasing ${doomed.length} scattered keys`, await timed(() => erase(...doomed)), 'ms');
    const verify = async () => {
      if (!(await ledger.verify()).ok) throw new Error("The ledger doesn't verify.");
    };
    show(`Verifying ${ledger.size} receipts`, await timed(verify), 'ms');
  });
}

if (values.open) {
  const start = performance.now();
  await withDesk(values.open, async () => {
    const ms = performance.now() - start;
    globalThis.gc?.();
    console.log(JSON.stringify({ ms, rss: process.memoryUsage.rss() }));
  });
} else {
  const dataDir = scratchFolder();
  await measureAll(dataDir).finally(() => removeFolder(dataDir));
}
