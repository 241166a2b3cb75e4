import { Problem } from '../../shared/problem.ts';
import type { Tier } from '../../shared/vocabulary.ts';
import type { Core } from '../core/core.ts';
import { perTransaction } from '../core/per-transaction.ts';
import type { Transaction } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { shown } from '../memories/memory.ts';

const CEILINGS: Record<Tier, number> = {
  pinned: 4000,
  semantic: 20_000,
  procedural: 10_000,
  episodic: 40_000,
  immediate: 56_000,
};

const WARN_AT = 0.8;

export class Budgets {
  readonly #memories: Memories;
  readonly #added = perTransaction(() => new Map<string, number>());

  constructor(core: Core) {
    this.#memories = core.use(Memories);
  }

  /**
   * Refuses a change that takes a space's pins past their ceiling, and returns a warning when they come near.
   * `id` names the pin whose tokens these replace, if there is one.
   */
  admitPin(tx: Transaction, space: string, tokens: number, id?: string): string | undefined {
    const pins = this.#memories.pins(space);
    const added = this.#added(tx);
    const replaced = pins.find((pin) => pin.id === id);
    const growth = tokens - (replaced ? shown(replaced).tokens : 0);
    added.set(space, (added.get(space) ?? 0) + growth);
    const used = pins.reduce((sum, pin) => sum + shown(pin).tokens, added.get(space) ?? 0);
    const ceiling = CEILINGS.pinned;
    if (used > ceiling && growth > 0) {
      const detail = `The pins would take ${used} tokens, and their ceiling is ${ceiling}. Unpin or shorten one, or raise the ceiling.`;
      throw new Problem(422, 'pins-full', detail, { tokens: used, ceiling });
    }
    return used > ceiling * WARN_AT ? `The pins now take ${used} of their ${ceiling} tokens.` : undefined;
  }
}
