import {
  Bar,
  BarChart,
  Cell,
  ReferenceArea,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { ADVISE_AT } from '../../shared/api/budgets.ts';
import type { CallRow, TierTokens } from '../../shared/api/context.ts';
import { Tier } from '../../shared/vocabulary.ts';
import type { How } from '../navigation/index.ts';
import {
  capitalize,
  chartTheme,
  formatCompact,
  formatNumber,
  formatPercent,
  tierColor,
} from '../ui/index.ts';
import styles from './context.module.css';

/** A call, or a turn that reported the size of its client's window. */
export interface Point extends Partial<TierTokens> {
  readonly id: string;
  readonly title: string;
  readonly at?: string;
  /** The rest of the reported window. */
  readonly reserved?: number;
  readonly compaction?: CallRow['compaction'];
}

export const NOT_OURS = 'Not from memdesk';

export const pointOf = ({ id, number, via, at, tiers, tokens, usage, compaction }: CallRow): Point => ({
  id,
  title: `Call ${number} · ${via}`,
  at,
  ...tiers,
  reserved: usage && Math.max(0, usage.tokens - tokens),
  compaction,
});

const SERIES = [...Tier.options, 'reserved'] as const;
/** A short session keeps to the left, with room to grow, rather than spreading out. */
const LEAST_SLOTS = 30;

export const totalOf = (point: Point) => SERIES.reduce((sum, tier) => sum + (point[tier] ?? 0), 0);

export const MARKS = {
  asked: { sign: '▲', words: 'after a summary' },
  routine: { sign: '△', words: 'after a routine fold' },
};

export const markOf = ({ compaction }: Pick<Point, 'compaction'> = {}) =>
  compaction && MARKS[compaction.routine ? 'routine' : 'asked'];

export interface ChartProps {
  points: readonly Point[];
  chosen?: string;
  budget?: number;
  window?: number;
  onChoose: (id: string, how?: How) => void;
  /** A click on a segment of the bar that is chosen already. */
  onTier?: (tier: Tier) => void;
}

/** The line that the bars come near, if there is one: a line far above would flatten them. */
function limitOf({ points, budget, window }: ChartProps) {
  const highest = Math.max(...points.map(totalOf));
  const limit = points.some(({ reserved }) => reserved)
    ? { y: (window ?? 0) * ADVISE_AT, value: `${formatPercent(ADVISE_AT)} of the window` }
    : { y: budget ?? 0, value: `budget of ${formatNumber(budget ?? 0)}` };
  return limit.y > 0 && limit.y <= highest * 3 ? limit : undefined;
}

export function Chart(props: ChartProps) {
  const { points, chosen, onChoose, onTier } = props;
  const blanks = Array.from({ length: Math.max(0, LEAST_SLOTS - points.length) }, (_, slot) => ({
    id: `blank-${slot}`,
    title: '',
  }));
  const data: Point[] = [...points, ...blanks];
  const limit = limitOf(props);

  const mark = ({ x, y, index }: { x: string | number; y: string | number; index: number }) => (
    <text x={x} y={Number(y) + 6} textAnchor="middle" fontSize={9} fill="var(--text-muted)">
      {markOf(data[index])?.sign}
    </text>
  );

  function titleOf(id: unknown): string {
    const point = data.find((one) => one.id === id);
    return [point?.title, markOf(point)?.words].filter(Boolean).join(' · ');
  }

  return (
    <div className={styles.chart} role="img" aria-label="Tokens per tier over calls">
      <ResponsiveContainer>
        <BarChart
          {...chartTheme.clickable}
          data={data}
          barCategoryGap="9%"
          accessibilityLayer={false}
          margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
          onClick={({ activeLabel }) =>
            activeLabel !== chosen &&
            points.some(({ id }) => id === activeLabel) &&
            onChoose(String(activeLabel))
          }
        >
          <XAxis
            {...chartTheme.axis}
            dataKey="id"
            interval={0}
            height={18}
            tick={mark}
            axisLine={{ stroke: 'var(--border)' }}
          />
          <YAxis
            {...chartTheme.axis}
            width={40}
            tickCount={3}
            allowDecimals={false}
            tickFormatter={formatCompact}
          />
          <Tooltip
            {...chartTheme.tooltip}
            wrapperStyle={{ zIndex: 2 }}
            itemSorter={() => 0}
            labelFormatter={titleOf}
            formatter={(value) => formatNumber(Number(value))}
          />
          {limit && (
            <ReferenceLine
              y={limit.y}
              ifOverflow="extendDomain"
              stroke="var(--warning-solid)"
              strokeDasharray="4 4"
              label={{ value: limit.value, position: 'insideBottomLeft', ...chartTheme.axis.tick }}
            />
          )}
          {SERIES.map((tier) => (
            <Bar
              {...chartTheme.series}
              key={tier}
              dataKey={tier}
              stackId="tokens"
              name={tier === 'reserved' ? NOT_OURS : capitalize(tier)}
              fill={tierColor(tier)}
              onClick={({ payload }) => payload.id === chosen && tier !== 'reserved' && onTier?.(tier)}
            >
              {data.map(({ id }) => (
                <Cell key={id} fillOpacity={id === chosen || chosen === undefined ? 1 : 0.42} />
              ))}
            </Bar>
          ))}
          {chosen && (
            <ReferenceArea
              x1={chosen}
              x2={chosen}
              fill="none"
              pointerEvents="none"
              stroke="var(--text)"
              radius={3}
            />
          )}
        </BarChart>
      </ResponsiveContainer>
    </div>
  );
}
