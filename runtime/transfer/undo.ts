import type { OutputOf } from '../../shared/api/operation.ts';
import type { undoImport } from '../../shared/api/transfer.ts';
import { prefixOf } from '../../shared/ids.ts';
import { forbidden, Problem } from '../../shared/problem.ts';
import { memoryArchived, memoryRejected } from '../../shared/receipts/memories.ts';
import { importUndone } from '../../shared/receipts/transfer.ts';
import type { Core } from '../core/core.ts';
import type { Caller } from '../core/handler.ts';
import type { Transaction } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { waiting } from '../memories/memory.ts';
import { Purges } from '../purge/purges.ts';
import { type Import, Imports } from './imports.ts';

const BATCH = 500;

type Undone = OutputOf<typeof undoImport>;

/** Takes an import back. Memories are archived; turns have no archive, so they are purged. */
export class Undo {
  readonly #imports: Imports;
  readonly #memories: Memories;
  readonly #purges: Purges;

  constructor(core: Core) {
    this.#imports = core.use(Imports);
    this.#memories = core.use(Memories);
    this.#purges = core.use(Purges);
  }

  async run(caller: Caller, id: string): Promise<Undone> {
    const past = this.#imports.require(id);
    if (past.state === 'undone') throw new Problem(409, 'undone', 'This import was undone already.');
    const result = { erased: await this.#eraseSessions(caller, past), archived: 0, kept: 0 };
    const memories = this.#idsOf(past, 'mem');
    for (let start = 0; start < memories.length; start += BATCH) {
      await caller.write((tx) => this.#archive(tx, memories.slice(start, start + BATCH), result));
    }
    await caller.write((tx) =>
      tx.append(importUndone, { target: id, space: past.space, trigger: 'rollback', data: {} }),
    );
    return result;
  }

  #idsOf(past: Import, ...prefixes: string[]): string[] {
    return [...this.#imports.created(past)]
      .map(({ id }) => id)
      .filter((id) => prefixes.includes(prefixOf(id)));
  }

  /** An ordinary purge, so that holds and a second person's consent apply. */
  async #eraseSessions(caller: Caller, past: Import): Promise<number> {
    const ids = this.#idsOf(past, 'task', 'turn', 'sum');
    if (ids.length === 0) return 0;
    if (caller.actor.role !== 'owner') throw forbidden('Undoing this import purges its turns. Ask an owner.');
    const turns = this.#idsOf(past, 'turn').length;
    await this.#purges.runUnseen(caller, { space: past.space, ids }, `Undo of ${past.id}`);
    return turns - this.#idsOf(past, 'turn').length;
  }

  #archive(tx: Transaction, ids: string[], result: Undone): void {
    for (const memory of ids.flatMap((id) => this.#memories.get(id) ?? [])) {
      const about = { target: memory.id, space: memory.space, trigger: 'rollback' } as const;
      if (waiting(memory)[0]?.version === 1) {
        tx.append(memoryRejected, { ...about, data: { version: 1 } });
        result.archived += 1;
      }
      if (memory.archived || !memory.current) continue;
      if (memory.current.version > 1) {
        result.kept += 1;
        continue;
      }
      const data = { version: 1, vouched: true };
      tx.append(memoryArchived, { ...about, data });
      result.archived += 1;
    }
  }
}
