import { type Comparison, getRule, type RuleStanding, type Verdict } from '../../shared/api/learning.ts';
import type { MemoryView } from '../../shared/api/memories.ts';
import { describeArm, describeDifference, VERDICT_WORDS } from '../../shared/verdicts.ts';
import { useOperation } from '../data/index.ts';
import { Link, links, useRouteParams } from '../navigation/index.ts';
import { Callout, Fact, Facts, QueryState, Section, Tag, Time, type Tone, UserText } from '../ui/index.ts';
import styles from './overview.module.css';

const TONES: Record<Verdict, Tone> = {
  helps: 'good',
  hurts: 'danger',
  'no-effect': 'warning',
  'too-early': 'neutral',
};

export function VerdictTag({ verdict }: { verdict: Verdict }) {
  return <Tag tone={TONES[verdict]}>{VERDICT_WORDS[verdict]}</Tag>;
}

/** A success rate and its interval, on a track from 0 to 100%. */
function Rate({ arm }: { arm: Comparison['with'] }) {
  const { rate } = arm;
  return (
    <div className={styles.rate}>
      <span className={rate ? undefined : 'muted'}>{describeArm(arm)}</span>
      {rate && (
        <div className={styles.track} aria-hidden>
          <div
            className={styles.interval}
            style={{ left: `${100 * rate.low}%`, right: `${100 * (1 - rate.high)}%` }}
          />
          <div className={styles.point} style={{ left: `${100 * rate.value}%` }} />
        </div>
      )}
    </div>
  );
}

function Arms({ comparison, names }: { comparison: Comparison; names: [without: string, withRule: string] }) {
  return (
    <>
      <Fact label={names[0]}>
        <Rate arm={comparison.without} />
      </Fact>
      <Fact label={names[1]}>
        <Rate arm={comparison.with} />
      </Fact>
      <Fact label="Change">{comparison.difference && describeDifference(comparison.difference)}</Fact>
    </>
  );
}

function EvaluationSection({ rule: { id, status, evaluation } }: { rule: RuleStanding }) {
  if (!evaluation) {
    return (
      <Section title="Evaluation">
        <p className="muted">
          To measure it on a task of your own, run{' '}
          <code>
            memdesk eval {id} {status === 'pending' && '--unreviewed '}-- COMMAND
          </code>
        </p>
      </Section>
    );
  }
  return (
    <Section title="Evaluation" actions={<VerdictTag verdict={evaluation.verdict} />}>
      <Facts>
        <Arms comparison={evaluation} names={['Without it', 'With it']} />
        <Fact label="Command">
          {evaluation.command && <UserText text={evaluation.command} mono limit={200} />}
        </Fact>
        <Fact label="Filed">
          <Link to={links.receipt(evaluation.receipt)}>
            <Time at={evaluation.at} />
          </Link>
        </Fact>
      </Facts>
    </Section>
  );
}

function Standing({ rule }: { rule: RuleStanding }) {
  const { tasks, withheldUntil } = rule;
  return (
    <>
      {withheldUntil && (
        <Callout>
          An evaluation keeps it from agents, until <Time at={withheldUntil} format="clock" /> at the latest.
        </Callout>
      )}
      <EvaluationSection rule={rule} />
      <Section title="Matching tasks" actions={<VerdictTag verdict={tasks.verdict} />}>
        <Facts>
          <Arms comparison={tasks} names={['Before', 'After']} />
        </Facts>
        <p className="muted small">
          Tasks that succeeded before and after its approval, with 95% intervals. Other things may have
          changed too.
        </p>
      </Section>
    </>
  );
}

function RuleEffect({ memory }: { memory: MemoryView }) {
  const isRule = memory.kind === 'rule';
  const standing = useOperation(getRule, isRule ? { id: memory.id } : undefined);
  return isRule && <QueryState query={standing}>{(rule) => <Standing rule={rule} />}</QueryState>;
}

/** In the list of rules the effect comes first. Anywhere else, who wrote the rule does. */
function useIsAmongRules(): boolean {
  const [params] = useRouteParams();
  return params.tab === 'rules';
}

export const EffectAbove = (props: { memory: MemoryView }) => useIsAmongRules() && <RuleEffect {...props} />;
export const EffectBelow = (props: { memory: MemoryView }) => !useIsAmongRules() && <RuleEffect {...props} />;
