import { ListTree } from 'lucide-react';
import type { CallView } from '../../shared/api/context.ts';
import type { SessionView } from '../../shared/api/sessions.ts';
import { isId } from '../../shared/ids.ts';
import { Slot } from '../app/contributions.tsx';
import { MemoryPane } from '../memories/memory-pane.tsx';
import { type How, links, useRouteParams } from '../navigation/index.ts';
import {
  Button,
  Empty,
  ErrorState,
  LinkButton,
  Loading,
  Pane,
  PaneHeader,
  Panes,
  Screen,
} from '../ui/index.ts';
import { CallPane } from './call-pane.tsx';
import { Compare } from './compare.tsx';
import styles from './context.module.css';
import { ExactText } from './exact-text.tsx';
import { GivenList, type Row, rowsOf } from './given-list.tsx';
import { CallStepper, SessionPicker } from './header.tsx';
import { CallsOverview, ReportedOverview } from './overview.tsx';
import { choosing, useCalls, useSession } from './selection.ts';
import { SummaryPane } from './summary-pane.tsx';
import { TaskPane } from './task-pane.tsx';
import { TaskTree } from './task-tree.tsx';
import { TryQuery } from './try-query.tsx';
import { TurnPane } from './turn-pane.tsx';
import { Why } from './why.tsx';

function Given({ call }: { call: CallView }) {
  const [params, setParams] = useRouteParams();
  const rows = rowsOf(call, call.detail?.leftOutCount, params.tier);
  const chosen = params.memory ?? params.summary ?? params.turn ?? params.task;
  const selected = rows.find(({ key }) => key === params.item) ?? rows.find(({ id }) => id && id === chosen);
  // The call is written into the route, so that a new one doesn't change the list under the reader.
  const select = ({ id = '', key }: Row, how: How) =>
    setParams(
      isId(id, 'mem') && params.turn
        ? { memory: id, item: key }
        : { ...choosing(id), item: key, call: call.id },
      how,
    );
  if (rows.length === 0)
    return <Empty title={params.tier ? 'Nothing in this tier' : 'This call was given nothing'} />;
  return (
    <GivenList label="What the agent was given" rows={rows} selectedKey={selected?.key} onSelect={select} />
  );
}

function Chosen({ call, session }: { call?: CallView; session?: SessionView }) {
  const [{ memory, summary, turn, task }] = useRouteParams();
  const within = { session: session?.id, call };
  if (memory) {
    return (
      <MemoryPane id={memory}>
        <Why call={call} id={memory} />
      </MemoryPane>
    );
  }
  if (summary) return <SummaryPane id={summary} {...within} />;
  if (turn) return <TurnPane id={turn} {...within} />;
  return task ? <TaskPane id={task} {...within} /> : <CallPane call={call} session={session} />;
}

function TryButton({ session }: { session?: string }) {
  const [params, setParams] = useRouteParams();
  return (
    <>
      <Button onPress={() => setParams({ dialog: 'try' })}>Try a query</Button>
      {params.dialog === 'try' && (
        <TryQuery session={session} onClose={() => setParams({ dialog: undefined })} />
      )}
    </>
  );
}

function SessionScreen(chosen: ReturnType<typeof useSession>) {
  const { session } = chosen;
  const [params, setParams] = useRouteParams();
  const calls = useCalls(session?.id);
  const { call, rows } = calls;
  const previous = call?.previous ?? rows.findLast(({ number }) => number < (call?.number ?? 0))?.id;
  const close = () => setParams({ dialog: undefined, with: undefined });
  const actions = (
    <>
      <CallStepper {...calls} />
      <Button isDisabled={!previous} onPress={() => setParams({ call: call?.id, with: previous })}>
        Compare with previous
      </Button>
      <Button isDisabled={!call} onPress={() => setParams({ call: call?.id, dialog: 'text' })}>
        Exact text
      </Button>
      <TryButton session={session?.id} />
    </>
  );
  const noCall = calls.isLoading ? (
    <Loading />
  ) : (
    <Empty title={calls.total > 0 ? 'No call came before this turn' : 'No calls yet'}>
      Each time the agent asks for a context or recalls, what it was given shows here.
    </Empty>
  );
  const showAll = params.tier && (
    <Button variant="link" onPress={() => setParams({ tier: undefined })}>
      Show all
    </Button>
  );
  return (
    <Screen title="Context" detail={<SessionPicker {...chosen} />} actions={actions}>
      {rows.length > 0 && <CallsOverview rows={rows} call={call} />}
      {session?.calls === 0 && <ReportedOverview session={session.id} />}
      <Panes id="context">
        {session && (
          <Pane id="tree" size="24%" minSize={240}>
            <PaneHeader title="Context tree" />
            <TaskTree session={session.id} call={call} />
            <div className={styles.underTree}>
              <Slot name="contextTree" props={{ session: session.id }} />
            </div>
          </Pane>
        )}
        <Pane id="given" minSize={220}>
          <PaneHeader title="What the agent was given, in order" actions={showAll} />
          {call ? <Given call={call} /> : calls.error ? <ErrorState error={calls.error} /> : noCall}
        </Pane>
        <Pane id="detail" size="29%" minSize={260}>
          <Chosen call={call} session={session} />
        </Pane>
      </Panes>
      {call && params.dialog === 'text' && <ExactText call={call} onClose={close} />}
      {call && params.with && <Compare call={call} other={params.with} rows={rows} onClose={close} />}
    </Screen>
  );
}

export default function ContextScreen() {
  const chosen = useSession();
  const [{ memory }] = useRouteParams();
  if (chosen.id) return <SessionScreen key={chosen.id} {...chosen} />;
  const nothing = (
    <Empty
      title="No agent has asked for a context yet"
      icon={ListTree}
      actions={<LinkButton to={links.agents()}>Connect an agent</LinkButton>}
    >
      Each call will show here: its tasks, its tokens per tier, what it was given and what was left out.
    </Empty>
  );
  return (
    <Screen title="Context" actions={<TryButton />}>
      <Panes id="context-empty">
        <Pane id="state">
          {chosen.error ? <ErrorState error={chosen.error} /> : chosen.isEmpty ? nothing : <Loading />}
        </Pane>
        {memory && (
          <Pane id="detail" size="29%" minSize={260}>
            <MemoryPane id={memory} />
          </Pane>
        )}
      </Panes>
    </Screen>
  );
}
