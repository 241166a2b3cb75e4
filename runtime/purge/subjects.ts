import { instant } from '../../shared/api/fields.ts';
import { Choices, type SubjectExport } from '../../shared/api/purges.ts';
import { subjectExported } from '../../shared/receipts/purges.ts';
import { Actors } from '../actors/actors.ts';
import type { Core } from '../core/core.ts';
import type { Write } from '../core/handler.ts';
import type { ReceiptIndex } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { type Memory, statusOf } from '../memories/memory.ts';
import { Spaces } from '../spaces/spaces.ts';
import { Plans } from './plans.ts';
import { reachOf, recipientsOf, recipientViews } from './reach.ts';

/** Gives a subject the memories that erasing it would take, and those that a hold would keep. */
export class SubjectExports {
  readonly #index: ReceiptIndex;
  readonly #plans: Plans;
  readonly #memories: Memories;
  readonly #actors: Actors;
  readonly #spaces: Spaces;

  constructor(core: Core) {
    this.#index = core.ledger.index;
    this.#plans = core.use(Plans);
    this.#memories = core.use(Memories);
    this.#actors = core.use(Actors);
    this.#spaces = core.use(Spaces);
  }

  async make(write: Write, scope: { subject: string; space?: string }): Promise<SubjectExport> {
    const recent = await this.#plans.evaluate(scope, Choices.parse({}));
    return write(async (tx) => {
      const { selection, conditions } = await this.#plans.refresh(recent);
      const items = [...selection.destroy, ...selection.stay];
      const memories = items.flatMap(({ id, why }) => {
        const memory = this.#memories.get(id);
        return memory ? [{ ...this.#view(memory), derived: why === 'derived' }] : [];
      });
      const recipients = recipientsOf(reachOf(this.#index, items));
      const { seq } = tx.append(subjectExported, {
        space: conditions.space,
        served: memories.map(({ id }) => id),
        data: { count: memories.length },
      });
      return {
        type: 'memdesk.subject-export',
        subject: scope.subject,
        at: instant(tx.at),
        receipt: seq,
        memories,
        recipients: recipientViews(recipients, (id) => this.#actors.ref(id)),
      };
    });
  }

  #view(memory: Memory) {
    return {
      id: memory.id,
      space: this.#spaces.ref(memory.space).name,
      kind: memory.kind,
      status: statusOf(memory),
      versions: memory.versions.map(({ version, state, at, actor, content }) => ({
        version,
        state,
        at: instant(at),
        author: this.#actors.ref(actor).name,
        ...content,
      })),
    };
  }
}
