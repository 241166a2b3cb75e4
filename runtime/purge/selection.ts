import type { Choices } from '../../shared/api/purges.ts';
import { seqOf } from '../../shared/ids.ts';
import { notFound } from '../../shared/problem.ts';
import { requestAnswered } from '../../shared/receipts/runtime.ts';
import type { Core } from '../core/core.ts';
import { Holds } from '../holds/holds.ts';
import type { Ledger, ReceiptIndex } from '../ledger/contract.ts';
import { Sessions } from '../sessions/sessions.ts';
import { descendants, type Listed } from './closure.ts';
import { classOf, isUnit, itemAt, itemOfReceipt } from './items.ts';
import { asksFiling, asksText, type Conditions, meetsHeader } from './scope.ts';
import type { Findings } from './search.ts';

/** What a scope takes at one moment. It holds ids and numbers, and no text. */
export interface Selection {
  readonly destroy: readonly Listed[];
  /** Kept by a hold, left out by the operator, or never purgeable. */
  readonly stay: readonly Listed[];
  /** The receipts whose keys go, in order. */
  readonly erases: readonly number[];
}

const isBookkeeping = ({ entry }: Listed) => entry.type === requestAnswered.type;

/** Turns findings into a selection. It reads only the index and RAM, so it can run in the queue. */
export class Selector {
  readonly #ledger: Ledger;
  readonly #index: ReceiptIndex;
  readonly #holds: Holds;
  readonly #sessions: Sessions;

  constructor(core: Core) {
    this.#ledger = core.ledger;
    this.#index = core.ledger.index;
    this.#holds = core.use(Holds);
    this.#sessions = core.use(Sessions);
  }

  select(conditions: Conditions, findings: Findings, choices: Choices): Selection {
    const excluded = new Set(choices.exclude);
    const seeds = this.#seeds(findings.hits, choices.include);
    const ticked = seeds.filter(({ id }) => !excluded.has(id));
    const derived = descendants(this.#ledger, ticked);
    const everything = distinct([...seeds, ...derived]).filter(({ seqs }) => seqs.length > 0);
    // A summary repeats its turns' words, so it goes with them even when other descendants stay.
    const isSpared = (item: Listed) =>
      excluded.has(item.id) || (item.why === 'derived' && !choices.derived && item.class !== 'summary');

    const listed = everything.filter((item) => !isBookkeeping(item)).map((item) => this.withHold(item));
    const stay = listed.filter((item) => item.hold || isSpared(item));
    const chosen = listed.filter((item) => !item.hold && !isSpared(item));
    // Without a text to match, a reason is in the scope only because its memory is, and shares its fate.
    const destroy = withoutNotesOf(chosen, asksText(conditions) ? chosen : listed);
    const handles = this.#handles(conditions, destroy).map((item) => this.withHold(item));
    const takesHandle = ({ id, hold }: Listed) => !hold && !excluded.has(id);
    const taken = distinct([...destroy, ...handles.filter(takesHandle)]);
    return {
      destroy: taken,
      stay: distinct([
        ...withoutNotesOf(stay, listed),
        ...handles.filter((handle) => !takesHandle(handle)),
        ...this.listed(findings.unpurgeable, 'match'),
      ]),
      erases: this.keysOf(taken),
    };
  }

  /** The items' receipts, and the stored replies to the requests that wrote them. */
  keysOf(items: readonly Listed[]): number[] {
    const sources = items.map(({ id, entry }) => entry.id ?? id);
    const replies =
      sources.length === 0 ? [] : this.#index.select({ types: [requestAnswered.type], sources });
    const open = replies.filter((seq) => this.#index.entry(seq)?.body === 'sealed');
    return [...new Set([...items.flatMap(({ seqs }) => seqs), ...open])].sort((a, b) => a - b);
  }

  /** The items that these receipts belong to, each once. */
  listed(seqs: readonly number[], why: Listed['why']): Listed[] {
    return distinct(
      seqs.flatMap((hit) => {
        const item = itemOfReceipt(this.#index, hit);
        return item ? [{ ...item, why, hit, depth: 0 }] : [];
      }),
    );
  }

  #seeds(hits: readonly number[], include: readonly string[]): Listed[] {
    const included = include.map((id, position): Listed => {
      const item = itemAt(this.#index, id);
      if (!item || item.class === 'kept') throw notFound('item', `include.${position}`);
      return { ...item, why: 'included', hit: item.entry.seq, depth: 0 };
    });
    // Newest first, so that a memory is shown by its latest version that matches.
    const matches = this.listed(
      hits.toSorted((a, b) => b - a),
      'match',
    );
    return distinct([...matches.sort((a, b) => a.entry.seq - b.entry.seq), ...included]);
  }

  withHold(item: Listed): Listed {
    return { ...item, hold: this.#holds.keeping(item)?.id };
  }

  /** The handles of the sessions that the scope takes whole. */
  #handles(conditions: Conditions, destroy: readonly Listed[]): Listed[] {
    if (conditions.ids || asksText(conditions) || asksFiling(conditions)) return [];
    const going = new Set(destroy.flatMap(({ seqs }) => seqs));
    const remains = (seq: number) => {
      const entry = this.#index.entry(seq);
      return entry?.body === 'sealed' && isUnit(classOf(entry)) && !going.has(seq);
    };
    const opened = [...this.#sessions.all()].map(({ id }) => seqOf(id));
    const whole = opened.filter((seq) => {
      const entry = this.#index.entry(seq);
      if (entry?.body !== 'sealed' || !meetsHeader(conditions, entry)) return false;
      return !this.#index.select({ session: entry.id }).some(remains);
    });
    return this.listed(whole, 'match');
  }
}

/** Keeps the first listing of each item. */
export function distinct(items: readonly Listed[]): Listed[] {
  const first = new Map<string, Listed>();
  for (const item of items) if (!first.has(item.id)) first.set(item.id, item);
  return [...first.values()];
}

/** Drops the notes that are listed anyway, as part of one of `owners`. */
function withoutNotesOf(items: readonly Listed[], owners: readonly Listed[]): Listed[] {
  const units = new Set(owners.filter((owner) => isUnit(owner.class)).map(({ id }) => id));
  return items.filter((item) => item.class !== 'note' || !units.has(item.entry.target ?? ''));
}
