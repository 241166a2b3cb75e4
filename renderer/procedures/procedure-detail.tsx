import { strToU8, zipSync } from 'fflate';
import { Download, Pencil, Play, Share2 } from 'lucide-react';
import { useState } from 'react';
import { Bar, BarChart, CartesianGrid, Legend, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import { getMemory, listVersions } from '../../shared/api/memories.ts';
import * as api from '../../shared/api/procedures.ts';
import { useAction, useCan, useOnPurge, useOperation, usePaged } from '../data/index.ts';
import { Versions } from '../memories/versions.tsx';
import { links } from '../navigation/index.ts';
import {
  Button,
  Callout,
  ChartFrame,
  type Column,
  chartTheme,
  download,
  formatNumber,
  formatPercent,
  LinkButton,
  QueryState,
  Scroll,
  Section,
  Stat,
  Stats,
  UserLine,
  UserText,
} from '../ui/index.ts';
import { MayCall, ProcedureTag, recordInWords } from './labels.tsx';
import { CodeDialog, PublishDialog, RunDialog } from './procedure-dialogs.tsx';
import styles from './procedures.module.css';
import { Runs } from './runs.tsx';

interface Props {
  procedure: api.ProcedureView;
}

function Actions({ procedure }: Props) {
  const { id, version, state, code } = procedure;
  const [dialog, setDialog] = useState<'run' | 'edit' | 'publish'>();
  const close = () => setDialog(undefined);
  useOnPurge(close);
  const [canRun, canDecide] = [useCan(api.runProcedure), useCan(api.pullProcedure)];
  const decide = useAction(state === 'pulled' ? api.resumeProcedure : api.pullProcedure);
  const exporting = useAction(api.exportSkill);
  const publish = useAction(api.publishProcedure, { quiet: true });
  const isApproved = state === 'ready' || state === 'pulled';

  async function exportSkill() {
    const skill = await exporting.run({ id });
    if (!skill) return;
    const files = Object.entries(skill.files).map(([name, text]) => [
      `${skill.folder}/${name}`,
      strToU8(text),
    ]);
    download(`skill-${id}.zip`, new Blob([new Uint8Array(zipSync(Object.fromEntries(files)))]));
  }

  return (
    <div className="row wrap">
      {canRun && state === 'ready' && (
        <Button icon={Play} onPress={() => setDialog('run')}>
          Run…
        </Button>
      )}
      {canDecide && state !== 'withdrawn' && (
        <Button icon={Pencil} onPress={() => setDialog('edit')}>
          Edit
        </Button>
      )}
      {canDecide && isApproved && (
        <Button isPending={decide.isPending} onPress={() => decide.run({ id, version })}>
          {state === 'pulled' ? 'Resume' : 'Pull'}
        </Button>
      )}
      {isApproved && (
        <Button icon={Download} onPress={exportSkill}>
          Export as a skill
        </Button>
      )}
      {canDecide && state === 'ready' && (
        <Button icon={Share2} onPress={() => setDialog('publish')}>
          Publish…
        </Button>
      )}
      {dialog === 'run' && <RunDialog procedure={procedure} onClose={close} />}
      {dialog === 'edit' && <CodeDialog code={code} onClose={close} />}
      {dialog === 'publish' && (
        <PublishDialog action={publish} publish={(to) => publish.run({ id, to })} onClose={close} />
      )}
    </div>
  );
}

const DAY_COLUMNS: Column<api.ProcedureView['days'][number]>[] = [
  { title: 'Day (UTC)', cell: ({ day }) => day },
  { title: 'Succeeded', numeric: true, cell: recordInWords },
];

function Success({ procedure: { days, versions } }: Props) {
  const data = days.map(({ day, runs, successes }) => ({
    day: day.slice(5),
    Succeeded: successes,
    Failed: runs - successes,
  }));
  return (
    <div className="stack">
      <ChartFrame title="Success over time" items={days} keyOf={({ day }) => day} columns={DAY_COLUMNS}>
        <ResponsiveContainer>
          <BarChart data={data} maxBarSize={28} accessibilityLayer={false}>
            <CartesianGrid {...chartTheme.grid} />
            <XAxis dataKey="day" {...chartTheme.axis} />
            <YAxis allowDecimals={false} width={32} {...chartTheme.axis} />
            <Tooltip {...chartTheme.tooltip} />
            <Legend iconSize={8} formatter={(name) => <span className="muted small">{name}</span>} />
            <Bar dataKey="Succeeded" stackId="runs" fill="var(--good-solid)" {...chartTheme.series} />
            <Bar dataKey="Failed" stackId="runs" fill="var(--danger-solid)" {...chartTheme.series} />
          </BarChart>
        </ResponsiveContainer>
      </ChartFrame>
      <p className="muted small">
        {versions.map((one) => `Version ${one.version}: ${recordInWords(one)}`).join(' · ')}
      </p>
    </div>
  );
}

function History({ id }: { id: string }) {
  const { data: memory } = useOperation(getMemory, { id });
  const versions = usePaged(listVersions, { id });
  return (
    memory && (
      <Versions
        memory={memory}
        versions={versions.items}
        onMore={versions.hasMore ? versions.loadMore : undefined}
      />
    )
  );
}

function Detail({ procedure }: Props) {
  const { id, name, version, description, state, pull, waiting, code, runs, successes, tokens, days } =
    procedure;
  const { first, replay } = tokens;
  return (
    <Scroll label="Procedure">
      <div className="stack">
        <div className="row">
          <h2 className={`row ${styles.name}`}>
            <UserLine text={name} />
          </h2>
          <span className="muted">version {version}</span>
          <ProcedureTag state={state} />
        </div>
        <UserText text={description} />
        {pull && (
          <Callout tone="danger">
            {pull.message} The next agent that asks for it is told to learn it again.
          </Callout>
        )}
        {state === 'unapproved' && (
          <Callout tone="warning">
            No person wrote or approved this version, so it doesn't run. Read it, then save it with Edit.
          </Callout>
        )}
        {waiting && (
          <Callout
            tone="warning"
            actions={
              <LinkButton small to={links.review({ memory: id })}>
                Review
              </LinkButton>
            }
          >
            A version waits for review, and can't run until it is approved.
          </Callout>
        )}
        <Actions procedure={procedure} />
      </div>
      <Stats>
        <Stat
          value={runs > 0 ? formatPercent(successes / runs) : '–'}
          label={`of ${formatNumber(runs)} runs succeeded`}
        />
        <Stat value={first ?? '–'} label="tokens, first run (estimate)" />
        <Stat
          value={replay ?? '–'}
          label={`tokens a replay${first && replay ? `, ${formatPercent(replay / first)} of that` : ''}`}
        />
      </Stats>
      <Section title="Code">
        <div className="card">
          <UserText text={code} mono limit={6000} />
        </div>
      </Section>
      <div className={styles.pair}>
        <MayCall id={id} version={version} />
        {days.length > 0 && <Success procedure={procedure} />}
      </div>
      <Runs id={id} />
      <History id={id} />
    </Scroll>
  );
}

export function ProcedureDetail({ id }: { id: string }) {
  return (
    <QueryState query={useOperation(api.getProcedure, { id })}>
      {(procedure) => <Detail procedure={procedure} />}
    </QueryState>
  );
}
