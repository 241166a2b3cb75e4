import type { WriteResult } from '../../shared/api/memories.ts';
import { limits } from '../../shared/limits.ts';
import { overLimit } from '../../shared/problem.ts';
import { memoryWritten } from '../../shared/receipts/memories.ts';
import { Budgets } from '../budgets/budgets.ts';
import type { Core } from '../core/core.ts';
import { perTransaction } from '../core/per-transaction.ts';
import { countTokens } from '../core/tokens.ts';
import { Gate, isPerson, type Proposal } from '../gate/gate.ts';
import type { Transaction } from '../ledger/contract.ts';
import { Memories } from './memories.ts';
import { type Version, waiting } from './memory.ts';

const HELD =
  'This waits for a person to review it, and is served to no agent until then. Do not send it again.';

/** The one way for a version of a memory into the ledger, whatever proposed it. */
export class MemoryWriter {
  readonly #memories: Memories;
  readonly #gate: Gate;
  readonly #budgets: Budgets;
  readonly #pending = perTransaction((): { count?: number } => ({}));

  constructor(core: Core) {
    this.#memories = core.use(Memories);
    this.#gate = core.use(Gate);
    this.#budgets = core.use(Budgets);
  }

  /**
   * The caller has checked the space and, in this transaction, that the sources aren't purged. `replaces` is a
   * waiting version that this one takes the place of. A transaction writes one version of a memory at most.
   */
  async write(tx: Transaction, proposal: Proposal, replaces?: Version): Promise<WriteResult> {
    const { actor, space, kind, content, memory } = proposal;
    const { outcome, ...verdict } = await this.#gate.decide(proposal);
    const held = outcome === 'hold';
    const tokens = countTokens(content.text);
    if (held && !replaces) this.#countPending(tx);
    const becomesPin = memory?.current ? memory.pinned && !memory.archived : kind === 'constraint';
    const warning = !held && becomesPin ? this.#budgets.admitPin(tx, space, tokens, memory?.id) : undefined;

    const version = (memory?.versions.length ?? 0) + 1;
    const status = held ? 'pending' : 'active';
    const { id, seq } = tx.append(memoryWritten, {
      target: memory?.id,
      trigger: proposal.trigger,
      space,
      session: proposal.session,
      parent: proposal.task,
      sources: proposal.sources?.length ? [...new Set(proposal.sources)] : undefined,
      tokens,
      data: {
        ...verdict,
        kind,
        version,
        status,
        base: memory?.current?.version,
        replaces: replaces?.version,
        change: proposal.change,
        vouched: (isPerson(actor) && !held) || undefined,
      },
      body: content,
    });
    return {
      id,
      version,
      status: !held && memory?.archived ? 'archived' : status,
      receipt: seq,
      note: held ? HELD : warning,
    };
  }

  #countPending(tx: Transaction): void {
    const pending = this.#pending(tx);
    pending.count ??= [...this.#memories.waiting()]
      .flatMap(waiting)
      .filter(({ actor }) => actor === tx.origin.actor).length;
    pending.count += 1;
    if (pending.count > limits.pendingPerAgent) {
      throw overLimit('pendingPerAgent', 'memories', 'Wait until a person has reviewed some.');
    }
  }
}
