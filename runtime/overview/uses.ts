import { setImmediate as nextTurn } from 'node:timers/promises';
import { instant } from '../../shared/api/fields.ts';
import type { MemoryUse, UseOrder } from '../../shared/api/overview.ts';
import { callServed } from '../../shared/receipts/calls.ts';
import { excerpt } from '../../shared/text.ts';
import { tierOf } from '../../shared/vocabulary.ts';
import type { Core } from '../core/core.ts';
import type { ReceiptIndex } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { inService, type Memory, shown } from '../memories/memory.ts';

const CALLS_AT_ONCE = 2000;

/** How often each memory was in a call. The ledger's own count won't do, since it takes in exports too. */
export class Uses {
  readonly #uses = new WeakMap<Memory, { calls: number; lastAt: number }>();
  readonly #memories: Memories;
  readonly #index: ReceiptIndex;
  #through = 0;

  constructor(core: Core) {
    this.#memories = core.use(Memories);
    this.#index = core.ledger.index;
  }

  /** Call it before reading any of the counts. */
  async catchUp(): Promise<void> {
    for (;;) {
      const calls = this.#index.select(
        { types: [callServed.type], after: this.#through },
        { limit: CALLS_AT_ONCE },
      );
      for (const seq of calls) this.#count(seq);
      if (calls.length < CALLS_AT_ONCE) return;
      await nextTurn();
    }
  }

  lastAt(memory: Memory): number | undefined {
    return this.#uses.get(memory)?.lastAt;
  }

  /** A space's active memories, the most used first. */
  ranked(space: string, order: UseOrder): Memory[] {
    const used: { memory: Memory; key: number }[] = [];
    const unused: Memory[] = [];
    for (const memory of this.#memories.inSpace(space)) {
      const [version, use] = [inService(memory), this.#uses.get(memory)];
      if (!version) continue;
      if (use)
        used.push({
          memory,
          key: { calls: use.calls, cost: use.calls * version.tokens, recent: use.lastAt }[order],
        });
      else unused.push(memory);
    }
    return used
      .sort((a, b) => b.key - a.key)
      .map(({ memory }) => memory)
      .concat(unused);
  }

  view(memory: Memory): MemoryUse {
    const { version, content, tokens, at } = shown(memory);
    const use = this.#uses.get(memory);
    return {
      id: memory.id,
      version,
      kind: memory.kind,
      tier: tierOf(memory.kind, memory.pinned),
      text: excerpt(content.text),
      tokens,
      calls: use?.calls ?? 0,
      lastServedAt: use && instant(use.lastAt),
      writtenAt: instant(at),
    };
  }

  #count(seq: number): void {
    const lastAt = this.#index.entry(seq)?.at ?? 0;
    for (const id of this.#index.servedBy(seq)) {
      const memory = this.#memories.get(id);
      if (memory) this.#uses.set(memory, { calls: (this.#uses.get(memory)?.calls ?? 0) + 1, lastAt });
    }
    this.#through = seq;
  }
}
