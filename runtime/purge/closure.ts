import type { PlanItem } from '../../shared/api/purges.ts';
import type { ReceiptIndex } from '../ledger/contract.ts';
import { type Item, isUnit, itemAt, itemIdOf } from './items.ts';

/** An item, and how a plan came to it. */
export interface Listed extends Item {
  readonly why: PlanItem['why'];
  /** The receipt that matched, or that names the source. */
  readonly hit: number;
  /** Steps from a match, not counting items that are already gone. */
  readonly depth: number;
  /** The nearest ancestor that still exists. */
  readonly from?: string;
  readonly hold?: string;
}

/** Where a descendant would stand. */
type Step = Pick<Listed, 'depth' | 'from'>;

const below = ({ id, seqs, depth, from }: Listed): Step =>
  seqs.length > 0 ? { depth: depth + 1, from: id } : { depth: Math.max(depth, 1), from };

/**
 * All that was made from the seeds, to any depth and in any space, nearest first. The walk goes through
 * items that are already purged: the rule that an expired episode left still grew out of its turns.
 */
export function descendants(index: ReceiptIndex, seeds: readonly Listed[]): Listed[] {
  const found: Listed[] = [];
  const seen = new Set(seeds.map(({ id }) => id));
  let frontier = new Map(seeds.filter((seed) => isUnit(seed.class)).map((seed) => [seed.id, below(seed)]));
  while (frontier.size > 0) {
    const next = new Map<string, Step>();
    for (const seq of index.select({ sources: [...frontier.keys()] })) {
      const entry = index.entry(seq);
      const id = entry && (itemIdOf(index, entry) ?? entry.id);
      const source = index.sourcesOf(seq).find((one) => frontier.has(one));
      const step = frontier.get(source ?? '');
      if (!id || !step || seen.has(id)) continue;
      seen.add(id);
      const item = itemAt(index, id);
      const listed = item && ({ ...item, ...step, why: 'derived', hit: seq } as const);
      if (listed) found.push(listed);
      const created = entry.id ?? (isUnit(item?.class) ? id : undefined);
      if (created) next.set(created, listed ? below(listed) : step);
    }
    frontier = next;
  }
  return found;
}
