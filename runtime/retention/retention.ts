import { type RetentionRule, RetentionRules, type RetentionRun } from '../../shared/api/retention.ts';
import { memoryArchived } from '../../shared/receipts/memories.ts';
import type { Core } from '../core/core.ts';
import type { JobControl } from '../core/jobs.ts';
import { type Setting, Settings } from '../core/settings.ts';
import type { Origin, Transaction } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { shown } from '../memories/memory.ts';
import { recordPurge } from '../purge/record.ts';
import { Selector } from '../purge/selection.ts';
import { Expiry } from './expiry.ts';

export const retentionSetting: Setting<RetentionRule[]> = { key: 'retention.rules', schema: RetentionRules };

/** Agents' calls get their turn in the queue between batches. */
const BATCH = 5000;

/** Archives and purges what has expired. */
export class Retention {
  readonly #core: Core;
  readonly #settings: Settings;
  readonly #expiry: Expiry;
  readonly #memories: Memories;
  readonly #selector: Selector;

  constructor(core: Core) {
    this.#core = core;
    this.#settings = core.use(Settings);
    this.#expiry = core.use(Expiry);
    this.#memories = core.use(Memories);
    this.#selector = core.use(Selector);
  }

  rules(space: string): RetentionRule[] {
    return this.#settings.get(retentionSetting, space) ?? [];
  }

  apply(space: string, origin: Origin): Promise<RetentionRun> {
    return this.#core.jobs.run('Applying retention', (control) => this.#inBatches(space, origin, control));
  }

  async #inBatches(space: string, origin: Origin, control: JobControl): Promise<RetentionRun> {
    const candidates = this.#expiry.candidates(space, this.rules(space));
    const run: RetentionRun = { archived: 0, purged: 0, purges: [] };
    for (let done = 0; done < candidates.length; done += BATCH) {
      control.signal.throwIfAborted();
      control.progress(done, candidates.length);
      const batch = candidates.slice(done, done + BATCH);
      await this.#core.ledger.write({ ...origin, essential: true }, (tx) =>
        this.#expire(tx, space, batch, run),
      );
    }
    return run;
  }

  /** Judges in the queue, where no pin, hold or change of rules can come between verdict and receipt. */
  #expire(tx: Transaction, space: string, batch: readonly number[], run: RetentionRun): void {
    const { archive, purge, held } = this.#expiry.judge(batch, this.rules(space));
    for (const memory of archive.flatMap(({ id }) => this.#memories.get(id) ?? [])) {
      const data = { version: shown(memory).version };
      tx.append(memoryArchived, { target: memory.id, space, trigger: 'retention', data });
    }
    run.archived += archive.length;
    if (purge.length === 0) return;
    const stay = held.map((item) => this.#selector.withHold(item));
    const id = recordPurge(tx, this.#core.ledger.index, {
      selection: { destroy: purge, stay, erases: this.#selector.keysOf(purge) },
      trigger: 'retention',
      conditions: ['space', 'age'],
      spaces: [space],
    });
    run.purged += purge.length;
    run.purges.push(id);
  }
}
