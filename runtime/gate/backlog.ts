import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Memories } from '../memories/memories.ts';
import type { Memory } from '../memories/memory.ts';

interface Index {
  file(memory: Memory): void;
  drop(memory: Memory): void;
}

const SLICE = 500;

/** Memories that an index has yet to read, so that a start doesn't wait for it. A purge never waits. */
export class Backlog {
  readonly #unread = new Set<Memory>();

  constructor(
    memories: Memories,
    private readonly index: Index,
  ) {
    memories.changed.listen((memory) => this.#unread.add(memory));
    memories.purged.listen((memory) => {
      this.#unread.delete(memory);
      index.drop(memory);
    });
  }

  /** An index calls this before it answers. */
  clear(): void {
    if (this.#unread.size === 0) return;
    for (const memory of this.#unread) this.index.file(memory);
    this.#unread.clear();
  }

  async clearInBackground(signal: AbortSignal): Promise<void> {
    let count = 0;
    for (const memory of this.#unread) {
      this.#unread.delete(memory);
      this.index.file(memory);
      count += 1;
      if (count % SLICE === 0) await nextTurn();
      if (signal.aborted) return;
    }
  }
}
