import * as api from '../../shared/api/tasks.ts';
import type { Core } from '../core/core.ts';
import { type Capability, handle } from '../core/handler.ts';
import { toolFor } from '../core/tool.ts';
import { ownTrigger } from '../memories/provenance.ts';
import { Sessions } from '../sessions/sessions.ts';
import { Compactor, planFold } from './compactor.ts';

const compactTool = toolFor(api.compact, {
  name: 'compact',
  description:
    "Fold the current task's turns into its running summary now. Give your own summary (steps tried, current hypothesis), or a focus.",
  unlisted: ['space', 'task', 'keep'],
});

export default function compactionCapability(core: Core): Capability {
  const sessions = core.use(Sessions);
  const compactor = core.use(Compactor);

  return {
    handlers: [
      handle(api.compact, async (input, { actor, answer }) => {
        const locate = () => sessions.require(actor, input.session, input.space);
        const drafted =
          input.summary === undefined
            ? await compactor.draft(locate(), (timeline) =>
                planFold(timeline, timeline.thread(input.task), input),
              )
            : undefined;
        return answer((tx) => compactor.compact(tx, locate(), input, ownTrigger(actor), drafted));
      }),
      handle(api.rollBackSummary, ({ id, session }, { actor, answer }) =>
        answer(async (tx) => ({
          receipt: await compactor.rollBack(tx, sessions.holding(actor, id, ['sum'], session), id),
        })),
      ),
    ],
    tools: [compactTool],
    stop: () => compactor.stop(),
  };
}
