import type { CallView } from '../../shared/api/context.ts';
import { getSummary } from '../../shared/api/summaries.ts';
import { getTask, type TaskView } from '../../shared/api/tasks.ts';
import { seqOf } from '../../shared/ids.ts';
import { plural } from '../../shared/text.ts';
import { useOperation } from '../data/index.ts';
import { ReceiptLink } from '../memories/versions.tsx';
import { Link, links, Ref } from '../navigation/index.ts';
import { Fact, Facts, formatNumber, Section, Tag, Time, type Tone, UserText } from '../ui/index.ts';
import { CompactButton } from './compact.tsx';
import styles from './context.module.css';
import { Detail } from './detail.tsx';
import { choosing } from './selection.ts';
import { Why } from './why.tsx';

const OUTCOME_TONES: Record<string, Tone> = { success: 'good', failure: 'danger' };

function TaskSummary({ id }: { id: string }) {
  const summary = useOperation(getSummary, { id, limit: 1 }, { keepPrevious: true }).data;
  if (!summary) return null;
  return (
    <Section title={`${summary.kind} summary`} actions={<Link to={{ params: choosing(id) }}>Open</Link>}>
      <UserText text={summary.text} limit={800} />
    </Section>
  );
}

function TaskBody({ task, call }: { task: TaskView; call?: CallView }) {
  const { id, state, outcome, episode } = task;
  return (
    <>
      <div className="stack">
        <div className={styles.lead}>
          <UserText text={task.goal || 'This task was purged.'} limit={1200} />
        </div>
        <div className="row wrap">
          <Tag tone={OUTCOME_TONES[outcome ?? '']}>{outcome ? `finished: ${outcome}` : state}</Tag>
          {task.current && <Tag tone="accent">current</Tag>}
          {task.subAgent && <Tag>sub-agent</Tag>}
          {task.withheld === 'quarantined' && <Tag tone="danger">quarantined</Tag>}
        </div>
        {state === 'open' && task.turns > 0 && <CompactButton session={task.session} task={id} />}
      </div>
      <Why call={call} id={id} />
      {task.notes && (
        <Section title="Notes">
          <UserText text={task.notes} />
        </Section>
      )}
      {task.summary && <TaskSummary id={task.summary} />}
      <Section title={<ReceiptLink seq={seqOf(id)} />}>
        <Facts>
          <Fact label="Type">{task.type && <UserText text={task.type} />}</Fact>
          <Fact label="Opened">
            <Time at={task.openedAt} withUtc />
          </Fact>
          <Fact label="Own turns">{formatNumber(task.turns)}</Fact>
          <Fact label="Recorded">{plural(task.recordedTokens, 'token')}, with the tasks below</Fact>
          <Fact label="Episode">{episode && <Ref id={episode} />}</Fact>
          <Fact label="History">
            <Link to={links.ledger({ about: id })}>all its receipts</Link>
          </Fact>
        </Facts>
      </Section>
    </>
  );
}

export function TaskPane({ id, session, call }: { id: string; session?: string; call?: CallView }) {
  return (
    <Detail label="Task" query={useOperation(getTask, { id, session })}>
      {(task) => <TaskBody task={task} call={call} />}
    </Detail>
  );
}
