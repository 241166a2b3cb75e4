import type { OutputOf, ParsedOf } from '../../shared/api/operation.ts';
import type { exportMemories } from '../../shared/api/transfer.ts';
import { memoriesExported } from '../../shared/receipts/transfer.ts';
import { isUnder } from '../../shared/text.ts';
import type { Transaction } from '../ledger/contract.ts';
import { inService, type Memory } from '../memories/memory.ts';
import { type Exported, writers } from './writers.ts';

const PAGE_MEMORIES = 2000;
const PAGE_CHARACTERS = 2 * 1024 * 1024;

type Input = ParsedOf<typeof exportMemories>;
type Row = Exported & { seq: number; version: number };

function selected(memories: Iterable<Memory>, { kinds, path }: Input): Row[] {
  const rows: Row[] = [];
  for (const memory of memories) {
    const served = inService(memory);
    if (!served || (kinds && !kinds.includes(memory.kind))) continue;
    if (path && !isUnder(served.content.path ?? '', path)) continue;
    const { id, kind, pinned } = memory;
    rows.push({ ...served.content, id, kind, pinned, seq: memory.versions[0].seq, version: served.version });
  }
  return rows;
}

function onePage(rows: Row[]): Row[] {
  let characters = 0;
  return rows.slice(0, PAGE_MEMORIES).filter((row) => {
    const hasRoom = characters < PAGE_CHARACTERS;
    characters += row.text.length;
    return hasRoom;
  });
}

/** Runs in the queue, so that nothing is purged between being chosen and being recorded. */
export function exportPage(
  tx: Transaction,
  space: string,
  all: Iterable<Memory>,
  input: Input,
): OutputOf<typeof exportMemories> {
  const { format, cursor } = input;
  const rows = selected(all, input);
  // The cursor is a receipt, not a position, so a change between two pages repeats and skips nothing.
  const earlier = rows.filter(({ seq }) => seq <= Number(cursor ?? 0));
  const memories = onePage(rows.slice(earlier.length));
  const { seq: receipt } = tx.append(memoriesExported, {
    space,
    trigger: 'manual',
    served: memories.map(({ id }) => id),
    data: { format, versions: memories.map(({ version }) => version) },
  });
  return {
    parts: writers[format]({ memories, earlier, isFirst: cursor === undefined }),
    count: memories.length,
    total: rows.length,
    receipt,
    next: earlier.length + memories.length < rows.length ? String(memories.at(-1)?.seq) : undefined,
  };
}
