import { groupBy } from '../../shared/group-by.ts';
import { memoryWritten } from '../../shared/receipts/memories.ts';
import { isReceipt, type Receipt } from '../../shared/receipts/receipt.ts';
import { summaryWritten, taskChanged, taskOpened, turnRecorded } from '../../shared/receipts/tasks.ts';
import type { Core } from '../core/core.ts';
import type { Entry, Ledger } from '../ledger/contract.ts';
import type { Listed } from './closure.ts';
import { LookAlikes } from './look-alikes.ts';
import type { Evaluation, Plan } from './plans.ts';
import { reachOf } from './reach.ts';
import { distinct, Selector } from './selection.ts';

/** How long after a call outside any session an agent's writes are put down to it. */
const SESSIONLESS_MS = 60 * 60 * 1000;
const IN_SESSION = [turnRecorded, taskOpened, taskChanged, summaryWritten];
/** Whose words they are is known only to the store, so only the first of each type are read. */
const MOST_READ = 2000;

function isOwnWords(receipt: Receipt): boolean {
  if (isReceipt(receipt, turnRecorded)) return receipt.header.data.role === 'assistant';
  return !isReceipt(receipt, summaryWritten) || receipt.header.data.by === 'agent';
}

/** What the ledger can't prove to belong to a scope, and an operator should look at. */
export class Suggestions {
  readonly #ledger: Ledger;
  readonly #selector: Selector;
  readonly #lookAlikes: LookAlikes;

  constructor(core: Core) {
    this.#ledger = core.ledger;
    this.#selector = core.use(Selector);
    this.#lookAlikes = core.use(LookAlikes);
  }

  async for(evaluation: Evaluation): Promise<Plan['suggested']> {
    const { destroy, stay } = evaluation.selection;
    const listed = new Set([...destroy, ...stay].map(({ id }) => id));
    const unlisted = (items: readonly Listed[]) => {
      const fresh = distinct(items).filter(({ id, seqs }) => seqs.length > 0 && !listed.has(id));
      for (const { id } of fresh) listed.add(id);
      return fresh.map((item) => this.#selector.withHold(item));
    };
    // A masked secret must be replaced whether or not its item is purged, so each of them is listed.
    const masked = this.#selector
      .listed(evaluation.findings.masked, 'masked')
      .filter(({ seqs }) => seqs.length > 0);
    for (const { id } of masked) listed.add(id);
    return {
      masked: masked.map((item) => this.#selector.withHold(item)),
      alike: unlisted(await this.#lookAlikes.of(evaluation, listed)),
      after: unlisted(await this.#writtenAfter(reachOf(this.#ledger.index, destroy).calls)),
    };
  }

  /** The memories that each agent wrote once it had been served, and then its own words in its session. */
  async #writtenAfter(calls: readonly Entry[]): Promise<Listed[]> {
    const written = this.#following(calls, memoryWritten.type);
    const inSession = IN_SESSION.flatMap(({ type }) => this.#following(calls, type).slice(0, MOST_READ));
    for await (const receipts of this.#ledger.scan(inSession)) {
      written.push(...receipts.filter(isOwnWords).map(({ header }) => header.seq));
    }
    return this.#selector.listed(written, 'after');
  }

  #following(calls: readonly Entry[], type: string): number[] {
    const runs = groupBy(calls, ({ actor, space, session }) => `${actor} ${space} ${session}`);
    return [...runs.values()]
      .flatMap((run) => {
        const [{ actor, space, session, seq }] = run;
        const seqs = this.#ledger.index.select({ types: [type], actor, space, session, after: seq });
        return session ? seqs : seqs.filter((one) => this.#soonAfter(run, one));
      })
      .sort((a, b) => a - b);
  }

  #soonAfter(calls: readonly Entry[], seq: number): boolean {
    const call = calls.findLast((one) => one.seq < seq);
    return call !== undefined && (this.#ledger.index.entry(seq)?.at ?? 0) - call.at <= SESSIONLESS_MS;
  }
}
