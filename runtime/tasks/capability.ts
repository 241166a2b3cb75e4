import * as api from '../../shared/api/tasks.ts';
import { Compactor } from '../compaction/compactor.ts';
import type { Core } from '../core/core.ts';
import { type Capability, handle } from '../core/handler.ts';
import { ownTrigger } from '../memories/provenance.ts';
import { Sessions } from '../sessions/sessions.ts';
import { Finisher, planFinal } from './finisher.ts';
import { Tasks } from './tasks.ts';
import { taskTools } from './tools.ts';

export default function tasksCapability(core: Core): Capability {
  const sessions = core.use(Sessions);
  const tasks = core.use(Tasks);
  const finisher = core.use(Finisher);
  const compactor = core.use(Compactor);

  return {
    handlers: [
      handle(api.openTask, (input, { actor, answer }) =>
        answer(async (tx) => {
          const place = sessions.enter(tx, actor, input);
          const { id, seq } = await tasks.open(tx, place, input, ownTrigger(actor));
          return { id, receipt: seq, session: place.session };
        }),
      ),
      handle(api.updateTask, ({ id, session, ...changes }, { actor, answer }) =>
        answer(async (tx) => {
          const place = sessions.holding(actor, id, ['task'], session);
          return { id, receipt: (await tasks.update(tx, place, id, changes, ownTrigger(actor))).seq };
        }),
      ),
      handle(api.switchTask, ({ id, session }, { actor, answer }) =>
        answer(async (tx) => {
          const place = sessions.holding(actor, id, ['task'], session);
          return { id, receipt: (await tasks.switchTo(tx, place, id, ownTrigger(actor))).seq };
        }),
      ),
      handle(api.finishTask, async ({ session, ...ending }, { actor, answer }) => {
        const locate = () => sessions.holding(actor, ending.id, ['task'], session);
        const drafted =
          ending.summary === undefined
            ? await compactor.draft(locate(), (timeline) =>
                planFinal(timeline, timeline.requireTask(ending.id)),
              )
            : undefined;
        return answer((tx) => finisher.finish(tx, actor, locate(), ending, ownTrigger(actor), drafted));
      }),
    ],
    tools: taskTools,
  };
}
