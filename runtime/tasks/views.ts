import { instant } from '../../shared/api/fields.ts';
import type { TaskView } from '../../shared/api/tasks.ts';
import { idOf, isId } from '../../shared/ids.ts';
import type { CallItem } from '../../shared/receipts/calls.ts';
import { excerpt } from '../../shared/text.ts';
import type { ReceiptIndex } from '../ledger/contract.ts';
import type { Timeline } from '../sessions/timeline.ts';
import { pathTo, type Task } from '../sessions/tree.ts';
import { recordedTokens } from './finisher.ts';

/** What each task, with those below it, took of a call. */
export function servedByTask(
  { tree }: Timeline,
  index: ReceiptIndex,
  items: readonly CallItem[],
): Map<Task, number> {
  const served = new Map<Task, number>();
  for (const { id, tokens } of items.filter((item) => !isId(item.id, 'mem'))) {
    const owner = tree.tasks.get(id) ?? tree.tasks.get(index.creator(id)?.parent ?? '');
    for (const task of pathTo(owner)) served.set(task, (served.get(task) ?? 0) + tokens);
  }
  return served;
}

export function taskView(timeline: Timeline, task: Task, length = Number.POSITIVE_INFINITY): TaskView {
  const summary = task.summaries.findLast((seq) => timeline.servable('sum', seq));
  const withheld = task.goal ? 'quarantined' : 'purged';
  return {
    id: task.task,
    session: timeline.place.session,
    parent: task.parent?.task,
    depth: task.depth,
    goal: excerpt(task.goal?.text ?? '', length),
    type: task.type,
    notes: task.notes && excerpt(task.notes.text, length),
    status: task.status,
    outcome: task.outcome,
    current: timeline.tree.current === task,
    subAgent: task.subAgent,
    withheld: timeline.showsGoal(task) ? undefined : withheld,
    summary: summary === undefined ? undefined : idOf('sum', summary),
    episode: task.episode,
    turns: task.turns.length,
    recordedTokens: recordedTokens(task),
    openedAt: instant(task.openedAt),
  };
}
