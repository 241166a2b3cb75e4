import { memoryWritten } from '../../shared/receipts/memories.ts';
import type { Core } from '../core/core.ts';
import type { Entry, ReceiptIndex } from '../ledger/contract.ts';
import type { Listed } from './closure.ts';
import type { Evaluation, Plan } from './plans.ts';
import { groupBy, reachOf } from './reach.ts';
import { Selector } from './selection.ts';

/** How long after a call outside any session an agent's writes are put down to it. */
const SESSIONLESS_MS = 60 * 60 * 1000;

/** What the ledger can't prove to belong to a scope, and an operator should look at. */
export class Suggestions {
  readonly #index: ReceiptIndex;
  readonly #selector: Selector;

  constructor(core: Core) {
    this.#index = core.ledger.index;
    this.#selector = core.use(Selector);
  }

  async for({ selection, findings }: Evaluation): Promise<Plan['suggested']> {
    const listed = new Set([...selection.destroy, ...selection.stay].map(({ id }) => id));
    const unlisted = (items: readonly Listed[]) => {
      const fresh = items.filter(({ id, seqs }) => seqs.length > 0 && !listed.has(id));
      for (const { id } of fresh) listed.add(id);
      return fresh;
    };
    return {
      masked: unlisted(this.#selector.listed(findings.masked, 'masked')),
      alike: [],
      after: unlisted(this.#writtenAfter(reachOf(this.#index, selection.destroy).calls)),
    };
  }

  /** The memories that each agent wrote in the same session, once it had been served. */
  #writtenAfter(calls: readonly Entry[]): Listed[] {
    const runs = groupBy(calls, ({ actor, space, session }) => `${actor} ${space} ${session}`);
    const written = [...runs.values()].flatMap((run) => {
      const [{ actor, space, session, seq }] = run;
      const seqs = this.#index.select({ types: [memoryWritten.type], actor, space, session, after: seq });
      return session ? seqs : seqs.filter((one) => this.#soonAfter(run, one));
    });
    return this.#selector.listed(
      written.sort((a, b) => a - b),
      'after',
    );
  }

  #soonAfter(calls: readonly Entry[], seq: number): boolean {
    const call = calls.findLast((one) => one.seq < seq);
    return call !== undefined && (this.#index.entry(seq)?.at ?? 0) - call.at <= SESSIONLESS_MS;
  }
}
