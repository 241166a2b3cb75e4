import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import type { OutputOf } from '../../shared/api/operation.ts';
import { getOverview, type Period, type Served } from '../../shared/api/overview.ts';
import { Tier } from '../../shared/vocabulary.ts';
import { useOperation, useSpace } from '../data/index.ts';
import { links } from '../navigation/index.ts';
import {
  ChartFrame,
  type Column,
  capitalize,
  chartTheme,
  Empty,
  formatCompact,
  formatNumber,
  formatPercent,
  formatTime,
  QueryState,
  Stat,
  Stats,
  TierLabel,
  tierColor,
} from '../ui/index.ts';
import styles from './overview.module.css';

type Overview = OutputOf<typeof getOverview>;
type Step = Overview['steps'][number];

const HOUR_MS = 3_600_000;

const COLUMNS: Column<Step>[] = [
  { title: 'From', cell: ({ at }) => formatTime(at) },
  { title: 'Calls', numeric: true, cell: ({ calls }) => formatNumber(calls) },
  ...Tier.options.map((tier) => ({
    title: capitalize(tier),
    numeric: true,
    cell: ({ tiers }: Step) => formatNumber(tiers[tier]),
  })),
  { title: 'Full history', numeric: true, cell: ({ history }) => formatNumber(history.full) },
];

/** Short sessions can cost more than their history, and then it says so. */
function Saving({ history: { full, served } }: Served) {
  if (full === 0) return <Stat value="–" label="no recorded history to save on" />;
  const difference = Math.abs(full - served);
  const share = formatPercent(difference / full);
  if (served > full) return <Stat value={difference} label={`more than full history (${share})`} />;
  return <Stat value={difference} tone="good" label={`saved against full history (${share})`} />;
}

function Chart({ steps, stepMs }: Overview) {
  const tick = (at: string) =>
    stepMs > HOUR_MS ? formatTime(at, 'date') : formatTime(at, 'clock').slice(0, 5);
  const ticks = steps.map(({ at }) => at).filter((at, index, all) => tick(at) !== tick(all[index - 1] ?? ''));
  return (
    <ResponsiveContainer>
      <BarChart
        data={steps}
        margin={{ top: 6, right: 0, bottom: 0, left: 0 }}
        barCategoryGap="12%"
        title="Tokens served by tier"
      >
        <CartesianGrid {...chartTheme.grid} />
        <XAxis
          {...chartTheme.axis}
          dataKey="at"
          ticks={ticks}
          tickFormatter={tick}
          minTickGap={40}
          height={22}
        />
        <YAxis
          {...chartTheme.axis}
          tickFormatter={formatCompact}
          width={44}
          tickCount={3}
          allowDecimals={false}
        />
        <Tooltip
          {...chartTheme.tooltip}
          labelFormatter={(at) => formatTime(String(at))}
          formatter={(tokens) => formatNumber(Number(tokens))}
        />
        {Tier.options.map((tier) => (
          <Bar
            key={tier}
            {...chartTheme.series}
            name={capitalize(tier)}
            dataKey={`tiers.${tier}`}
            stackId="tiers"
            fill={tierColor(tier)}
          />
        ))}
      </BarChart>
    </ResponsiveContainer>
  );
}

export function ServedChart({ period }: { period: Period }) {
  const offset = -new Date().getTimezoneOffset();
  const overview = useOperation(
    getOverview,
    { space: useSpace().id, period, offset },
    { keepPrevious: true },
  );
  return (
    <QueryState query={overview}>
      {(data) => (
        <>
          <Stats>
            <Stat
              value={data.total.calls}
              label={data.total.calls === 1 ? 'call' : 'calls'}
              to={links.context()}
            />
            <Stat value={data.total.tokens} label="tokens served" />
            <Saving {...data.total} />
          </Stats>
          <ChartFrame
            title="Tokens served by tier"
            height={140}
            items={data.steps.filter(({ calls }) => calls > 0).reverse()}
            keyOf={({ at }) => at}
            columns={COLUMNS}
          >
            {data.total.calls > 0 ? (
              <Chart {...data} />
            ) : (
              <div className="fill">
                <Empty title="No calls in this period">
                  Choose a longer one, or have an agent ask for its context.
                </Empty>
              </div>
            )}
          </ChartFrame>
          <div className={styles.legend}>
            {Tier.options.map((tier) => (
              <span key={tier} className="row">
                <TierLabel tier={tier} />{' '}
                <strong className="numeric">{formatNumber(data.total.tiers[tier])}</strong>
              </span>
            ))}
          </div>
        </>
      )}
    </QueryState>
  );
}
