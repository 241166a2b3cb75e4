import { useState } from 'react';
import { CleanUpReason, type CleanUpRow, cleanUp, listCleanUp } from '../../shared/api/overview.ts';
import { previewPurge } from '../../shared/api/purges.ts';
import { limits } from '../../shared/limits.ts';
import { plural } from '../../shared/text.ts';
import { useAction, useCan, usePaged, useSpace } from '../data/index.ts';
import { Link, links, useRouteParams } from '../navigation/index.ts';
import {
  Button,
  Checkbox,
  type Column,
  Empty,
  formatNumber,
  LinkButton,
  QueryState,
  Segmented,
  Time,
  Toolbar,
  toast,
  UserLine,
  useShortcut,
  VirtualTable,
} from '../ui/index.ts';
import styles from './overview.module.css';
import { KIND_COLUMN, LAST_SERVED_COLUMN } from './use-list.tsx';

const REASONS: Record<CleanUpReason, { label: string; none: string }> = {
  'never-served': { label: 'Never served', none: 'Every memory here has been served, pinned or kept.' },
  duplicate: { label: 'Duplicate', none: 'No memory here repeats another.' },
  conflict: { label: 'Conflicting', none: 'No memory here is known to contradict another.' },
  stale: { label: 'Stale', none: 'No memory here has gone 30 days since it was last served.' },
};
/** More ids than this make too long an address. */
const MOST_TO_FORGET = 200;
const ROWS_AT_ONCE = 200;

function Subject({ row: { text, rival, reason } }: { row: CleanUpRow }) {
  if (!rival) return <UserLine text={text} />;
  return (
    <div className={styles.pair}>
      <UserLine text={text} />
      <span className="row muted small">
        <Link to={links.memory(rival.id)}>{reason === 'conflict' ? 'Contradicts' : 'Repeats'}</Link>
        <UserLine text={rival.text} />
      </span>
    </div>
  );
}

function Actions({
  chosen,
  isPair,
  onDone,
}: {
  chosen: readonly CleanUpRow[];
  isPair: boolean;
  onDone: () => void;
}) {
  const action = useAction(cleanUp);
  const canForget = useCan(previewPurge) && chosen.length > 0 && chosen.length <= MOST_TO_FORGET;
  const memories = chosen.map(({ id, version, rival }) => ({ id, version, rival: rival?.id }));
  async function run(name: 'archive' | 'keep') {
    const result = await action.run({ action: name, memories });
    if (!result) return;
    onDone();
    const count = plural(result.count, 'memory', 'memories');
    if (name === 'keep') toast(`Kept ${count}.`);
    else toast(`Archived ${count}.`, { undo: () => action.run({ action: 'restore', memories }) });
  }
  const state = { isDisabled: chosen.length === 0, isPending: action.isPending };
  return (
    <>
      {canForget && <LinkButton to={links.forget({ ids: chosen.map(({ id }) => id) })}>Purge…</LinkButton>}
      <Button {...state} onPress={() => run('keep')}>
        {isPair ? 'Keep both' : 'Keep'}
      </Button>
      <Button {...state} variant="primary" onPress={() => run('archive')}>
        {chosen.length > 0 ? `Archive ${formatNumber(chosen.length)}` : 'Archive'}
      </Button>
    </>
  );
}

export function CleanUpList() {
  const [params, setParams] = useRouteParams();
  const reason = CleanUpReason.safeParse(params.reason).data ?? 'never-served';
  const list = usePaged(listCleanUp, { space: useSpace().id, reason, limit: ROWS_AT_ONCE });
  const canAct = useCan(cleanUp);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const rows = list.items.filter((row) => row.reason === reason);
  const chosen = rows.filter(({ id }) => ticked.has(id)).slice(0, limits.batchSize);
  const selectable = rows.slice(0, limits.batchSize);
  const toggle = (id: string) =>
    setTicked(new Set(ticked.has(id) ? [...ticked].filter((other) => other !== id) : [...ticked, id]));
  useShortcut('x', 'Select the open memory for clean-up', () => params.memory && toggle(params.memory), {
    enabled: canAct,
  });

  const options = CleanUpReason.options.map((value) => ({
    value,
    label: `${REASONS[value].label} ${list.data ? formatNumber(list.data.counts[value]) : ''}`,
  }));
  const columns: Column<CleanUpRow>[] = [
    {
      title: 'Memory',
      cell: (row) => (
        <div className="row">
          {canAct && (
            // biome-ignore lint/a11y: it only keeps a tick from opening the row, and the checkbox takes the keys
            <span className={styles.tick} onClick={(event) => event.stopPropagation()}>
              <Checkbox
                aria-label={`Select ${row.id}`}
                tabIndex={-1}
                isSelected={ticked.has(row.id)}
                onChange={() => toggle(row.id)}
              />
            </span>
          )}
          <Subject row={row} />
        </div>
      ),
    },
    KIND_COLUMN,
    { title: 'Written', width: 110, cell: ({ writtenAt }) => <Time at={writtenAt} format="ago" /> },
    LAST_SERVED_COLUMN,
  ];
  function choose(value: CleanUpReason) {
    setTicked(new Set());
    setParams({ reason: value });
  }

  return (
    <>
      <Toolbar>
        <Segmented label="Reason" options={options} value={reason} onChange={choose} />
        <span className="grow" />
        {canAct && (
          <>
            <Checkbox
              isDisabled={rows.length === 0}
              isSelected={rows.length > 0 && chosen.length === selectable.length}
              onChange={(isAll) => setTicked(new Set(isAll ? selectable.map(({ id }) => id) : []))}
            >
              {selectable.length < (list.total ?? 0)
                ? `Select ${formatNumber(selectable.length)}`
                : 'Select all'}
            </Checkbox>
            <Actions
              chosen={chosen}
              isPair={reason === 'duplicate' || reason === 'conflict'}
              onDone={() => setTicked(new Set())}
            />
          </>
        )}
      </Toolbar>
      <QueryState query={list} empty={<Empty title="Nothing to clean up">{REASONS[reason].none}</Empty>}>
        {() => (
          <VirtualTable
            label="Clean-up"
            items={rows}
            columns={params.memory ? columns.slice(0, 1) : columns}
            keyOf={({ id }) => id}
            selectedKey={params.memory}
            onSelect={({ id }, how) => setParams({ memory: id }, how)}
            onEndReached={list.loadMore}
            scrollResetKey={reason}
          />
        )}
      </QueryState>
    </>
  );
}
