import { DEFAULT_BUDGET } from '../../shared/api/budgets.ts';
import type { CallRow, CallView } from '../../shared/api/context.ts';
import { listTurns } from '../../shared/api/turns.ts';
import { Tier } from '../../shared/vocabulary.ts';
import { useOperation } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import { capitalize, formatTime, Meter, tierColor } from '../ui/index.ts';
import { Chart, NOT_OURS, pointOf } from './chart.tsx';
import styles from './context.module.css';
import { choosing, NOTHING_CHOSEN } from './selection.ts';

const REPORTED_TURNS = 200;

/** Pressing a tier shows only its items. */
function Meters({ call: { tiers, detail, usage, tokens } }: { call: CallView }) {
  const [params, setParams] = useRouteParams();
  return (
    <div className={styles.meters}>
      {Tier.options.map((tier) => (
        <button
          key={tier}
          type="button"
          aria-pressed={params.tier === tier}
          onClick={() => setParams({ tier: params.tier === tier ? undefined : tier })}
        >
          <Meter
            label={capitalize(tier)}
            value={tiers[tier]}
            max={(detail?.ceilings ?? DEFAULT_BUDGET)[tier]}
            color={tierColor(tier)}
          />
        </button>
      ))}
      {usage && (
        <div>
          <Meter
            label={NOT_OURS}
            value={Math.max(0, usage.tokens - tokens)}
            max={usage.window ?? detail?.window ?? DEFAULT_BUDGET.window}
            color={tierColor('reserved')}
          />
        </div>
      )}
    </div>
  );
}

export function CallsOverview({ rows, call }: { rows: readonly CallRow[]; call?: CallView }) {
  const [, setParams] = useRouteParams();
  return (
    <div className={styles.overview}>
      <Chart
        points={rows.map(pointOf)}
        chosen={call?.id}
        budget={call?.detail?.budget}
        window={call?.usage?.window ?? call?.detail?.window}
        onChoose={(id) => setParams({ ...NOTHING_CHOSEN, call: id })}
      />
      {call && <Meters call={call} />}
    </div>
  );
}

/** For a session with no calls, such as an imported one: the size of the real window, turn by turn. */
export function ReportedOverview({ session }: { session: string }) {
  const [params, setParams] = useRouteParams();
  const turns = useOperation(listTurns, { id: session, limit: REPORTED_TURNS }).data?.items ?? [];
  const reported = turns.filter(({ usage }) => usage).reverse();
  if (reported.length === 0) return null;
  const points = reported.map(({ id, usage, at, occurredAt }) => ({
    id,
    title: formatTime(occurredAt ?? at, 'second'),
    reserved: usage?.tokens,
  }));
  return (
    <div className={styles.overview}>
      <Chart
        points={points}
        chosen={params.turn}
        window={reported.at(-1)?.usage?.window}
        onChoose={(id) => setParams(choosing(id))}
      />
      <p className="muted small">
        The size of the client's own window at each turn. None of it came from memdesk.
      </p>
    </div>
  );
}
