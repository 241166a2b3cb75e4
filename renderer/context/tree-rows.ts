import { useQueries } from '@tanstack/react-query';
import { useState } from 'react';
import { listTasks, type TaskView } from '../../shared/api/tasks.ts';
import { getTurn, listTurns, type TurnView } from '../../shared/api/turns.ts';
import { groupBy } from '../../shared/group-by.ts';
import { seqOf } from '../../shared/ids.ts';
import { limits } from '../../shared/limits.ts';
import { operationQuery, useOperation, usePaged } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import type { TreeRow } from '../ui/index.ts';

export interface Node extends TreeRow {
  readonly id: string;
  readonly task?: TaskView;
  readonly turn?: TurnView;
  /** The row that brings in more of a task's turns. */
  readonly earlier?: { readonly of: string; readonly count: number };
}

const OUTSIDE = 'none';
const FIRST_TURNS = 8;
const MORE_TURNS = 100;

export function pathOf(tasks: ReadonlyMap<string, TaskView>, id: string | undefined): string[] {
  const task = tasks.get(id ?? '');
  return task ? [...pathOf(tasks, task.parent), task.id] : [];
}

/** The tree's visible rows. The paths to the current and the chosen task are open until they are closed. */
export function useTreeRows(session: string) {
  const [params] = useRouteParams();
  const at = params.call;
  const query = usePaged(listTasks, { id: session, at, limit: limits.pageSize });
  const chosenTurn = useOperation(getTurn, params.turn ? { id: params.turn } : undefined).data;
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [extraPages, setExtraPages] = useState<Record<string, number>>({});

  const tasks = new Map(query.items.map((task) => [task.id, task]));
  const current = query.items.find((task) => task.current);
  const wanted = [
    current?.id ?? query.items.findLast(({ depth }) => depth === 0)?.id,
    tasks.get(params.task ?? '')?.parent,
    chosenTurn?.task,
  ];
  const openByDefault = new Set(wanted.flatMap((id) => pathOf(tasks, id)));
  const isOpen = (id: string) => toggled[id] ?? openByDefault.has(id);

  const threads = [
    { id: OUTSIDE, turns: query.data?.turnsOutsideTasks ?? 0 },
    ...query.items.filter(({ id }) => pathOf(tasks, id).every(isOpen)),
  ].filter(({ turns }) => turns > 0);
  const pages = threads.flatMap(({ id: task }) => [
    { task, limit: FIRST_TURNS },
    ...Array.from({ length: extraPages[task] ?? 0 }, (_, page) => ({
      task,
      limit: MORE_TURNS,
      cursor: String(FIRST_TURNS + page * MORE_TURNS),
    })),
  ]);
  const loaded = useQueries({
    queries: pages.map((page) => operationQuery(listTurns, { id: session, at, ...page })),
  });
  const turns = new Map(loaded.flatMap(({ data }) => data?.items ?? []).map((turn) => [turn.id, turn]));
  if (chosenTurn && seqOf(chosenTurn.id) < (at ? seqOf(at) : Number.POSITIVE_INFINITY))
    turns.set(chosenTurn.id, chosenTurn);
  const turnsOf = groupBy(turns.values(), ({ task }) => task ?? OUTSIDE);
  const childrenOf = groupBy(query.items, ({ parent }) => parent ?? OUTSIDE);

  function below(of: string, depth: number, turnCount: number): Node[] {
    const own = turnsOf.get(of) ?? [];
    const count = own.length > 0 ? turnCount - own.length : 0;
    const groups: Node[][] = own.map((turn) => [{ id: turn.id, depth, turn }]);
    for (const task of childrenOf.get(of) ?? []) {
      const expanded = task.turns > 0 || childrenOf.has(task.id) ? isOpen(task.id) : undefined;
      groups.push([
        { id: task.id, depth, task, expanded },
        ...(expanded ? below(task.id, depth + 1, task.turns) : []),
      ]);
    }
    groups.sort(([a], [b]) => seqOf(a?.id ?? '') - seqOf(b?.id ?? ''));
    return [...(count > 0 ? [{ id: `${of}.earlier`, depth, earlier: { of, count } }] : []), ...groups.flat()];
  }

  return {
    query,
    tasks,
    rows: below(OUTSIDE, 0, query.data?.turnsOutsideTasks ?? 0),
    toggle: ({ id }: Node, open: boolean) => setToggled({ ...toggled, [id]: open }),
    showEarlier: (of: string) => setExtraPages({ ...extraPages, [of]: (extraPages[of] ?? 0) + 1 }),
  };
}
