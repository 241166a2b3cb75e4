import { getContext } from '../../shared/api/context.ts';
import type { Core } from '../core/core.ts';
import { type Capability, handle } from '../core/handler.ts';
import { tool } from '../core/tool.ts';
import { Sessions } from '../sessions/sessions.ts';
import { Contexts } from './contexts.ts';

const contextTool = tool({
  name: 'context',
  description:
    'Get what you need to work: pinned constraints (always follow them), relevant memories, and your goal, progress and last turns. Call it when you start, when the topic changes, and after your history was reset: the session handle alone brings you back.',
  input: getContext.input,
  explain: {
    query: 'Default: the current goal and last turns',
    session: 'A handle that you choose and keep for this run',
    budget: 'Most tokens',
    task: 'A sub-agent passes its own task id',
  },
  unlisted: ['immediate', 'skipGiven', 'maxChars', 'model', 'usage'],
  hints: { readOnlyHint: true },
  async run(input, invoke) {
    const data = await invoke(getContext, input);
    return { data, text: data.text };
  },
});

export default function contextCapability(core: Core): Capability {
  const contexts = core.use(Contexts);
  const sessions = core.use(Sessions);

  return {
    handlers: [
      handle(getContext, async (input, { actor, write }) => {
        const prepared = await contexts.prepare(input, sessions.find(actor, input));
        return write((tx) => contexts.serve(tx, sessions.enter(tx, actor, input), prepared));
      }),
    ],
    tools: [contextTool],
  };
}
