import { ChevronDown, ChevronLeft, ChevronRight, ChevronsRight } from 'lucide-react';
import { useState } from 'react';
import type { SessionView } from '../../shared/api/sessions.ts';
import { plural } from '../../shared/text.ts';
import { links, useGo, useRouteParams } from '../navigation/index.ts';
import {
  Button,
  type Column,
  Dialog,
  formatNumber,
  IconButton,
  Tag,
  Time,
  UserLine,
  VirtualTable,
} from '../ui/index.ts';
import styles from './context.module.css';
import { NO_SESSION, NOTHING_CHOSEN, type useCalls, type useSession } from './selection.ts';

/** A session counts as live while it was active this recently. */
const LIVE_MS = 5 * 60_000;
const LOOSE_CALLS = 'Calls outside any session';

const COLUMNS: readonly Column<SessionView>[] = [
  { title: 'Agent', width: 90, cell: ({ agent }) => <UserLine text={agent.name} /> },
  { title: 'Goal', cell: ({ goal = '' }) => <UserLine text={goal} /> },
  { title: 'Handle', width: 90, cell: ({ handle }) => <UserLine text={handle} /> },
  { title: 'Turns', width: 44, numeric: true, cell: ({ turns }) => formatNumber(turns) },
  { title: 'Calls', width: 44, numeric: true, cell: ({ calls }) => formatNumber(calls) },
  {
    title: 'Last active',
    width: 95,
    numeric: true,
    cell: ({ lastAt }) => <Time at={lastAt} format="ago" />,
  },
];

export function SessionPicker({ id, session, sessions, looseCalls }: ReturnType<typeof useSession>) {
  const go = useGo();
  const [isOpen, setOpen] = useState(false);
  function choose(chosen: string) {
    setOpen(false);
    go(links.context({ session: chosen }));
  }
  const footer = looseCalls > 0 && (
    <Button onPress={() => choose(NO_SESSION)}>{plural(looseCalls, 'call')} outside any session</Button>
  );
  return (
    <>
      <UserLine text={session ? `${session.agent.name} / ${session.goal ?? session.handle}` : LOOSE_CALLS} />
      <IconButton label="Choose a session" icon={ChevronDown} shortcut="s" onPress={() => setOpen(true)} />
      {session && Date.now() - Date.parse(session.lastAt) < LIVE_MS && <Tag tone="good">live</Tag>}
      {isOpen && (
        <Dialog wide title="Sessions" footer={footer} onClose={() => setOpen(false)}>
          <div className={styles.results}>
            <VirtualTable
              label="Sessions"
              items={sessions.items}
              columns={COLUMNS}
              keyOf={(one) => one.id}
              selectedKey={id}
              onSelect={(one, how) => how.replace === undefined && choose(one.id)}
              onOpen={(one) => choose(one.id)}
              onEndReached={sessions.loadMore}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}

export function CallStepper({ call, rows, total }: ReturnType<typeof useCalls>) {
  const [params, setParams] = useRouteParams();
  if (!call) return null;
  const position = rows.findIndex(({ id }) => id === call.id);
  const [before, after] = position < 0 ? [] : [rows[position - 1], rows[position + 1]];
  const show = (id?: string) => () => setParams({ ...NOTHING_CHOSEN, call: id }, { replace: true });
  return (
    <span className={`row muted ${styles.stepper}`}>
      <IconButton
        label="Previous call"
        icon={ChevronLeft}
        shortcut="["
        isDisabled={!before}
        onPress={show(before?.id)}
      />
      <span className="numeric">
        Call {formatNumber(call.number)} {position >= 0 && `of ${formatNumber(total)}`} ·{' '}
        <Time at={call.at} format="clock" />
      </span>
      <IconButton
        label="Next call"
        icon={ChevronRight}
        shortcut="]"
        isDisabled={!after}
        onPress={show(after?.id)}
      />
      <IconButton
        label="Follow the latest"
        icon={ChevronsRight}
        isDisabled={!params.call && !params.turn}
        onPress={show(undefined)}
      />
    </span>
  );
}
