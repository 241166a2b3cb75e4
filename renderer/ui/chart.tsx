import type { ReactNode } from 'react';
import { Tier } from '../../shared/vocabulary.ts';
import { useRouteParams } from '../navigation/index.ts';
import { Segmented } from './choices.tsx';
import { capitalize, formatNumber } from './format.ts';
import { Section } from './layout.tsx';
import { type Column, VirtualTable } from './lists.tsx';
import type { RowsProps } from './rows.tsx';

/** Props to spread on Recharts' parts: `<XAxis {...chartTheme.axis} />`. */
export const chartTheme = {
  /** A click goes by the last move of the pointer, so one that came at once would miss if moves were throttled. */
  clickable: { throttledEvents: [], style: { cursor: 'pointer' } },
  axis: { tick: { fill: 'var(--text-muted)', fontSize: 11 }, tickLine: false, axisLine: false },
  grid: { stroke: 'var(--border)', vertical: false },
  /** Live data would restart an animation with every change. */
  series: { isAnimationActive: false },
  tooltip: {
    isAnimationActive: false,
    cursor: { fill: 'var(--surface-hover)', stroke: 'var(--border)' },
    contentStyle: {
      background: 'var(--surface-raised)',
      border: 0,
      borderRadius: 8,
      boxShadow: 'var(--shadow)',
      fontSize: 12,
    },
    itemStyle: { color: 'var(--text)', padding: 0 },
    labelStyle: { color: 'var(--text-muted)' },
  },
} as const;

const HEADING_LETTER_WIDTH = 8;

/** A column for each tier, just wide enough for its heading. */
export const tierColumns = <Item,>(tokensOf: (item: Item, tier: Tier) => number): Column<Item>[] =>
  Tier.options.map((tier) => ({
    title: capitalize(tier),
    width: HEADING_LETTER_WIDTH * (tier.length + 1),
    numeric: true,
    cell: (item) => formatNumber(tokensOf(item, tier)),
  }));

interface ChartFrameProps<Item> extends Omit<RowsProps<Item>, 'label'> {
  title: string;
  height?: number | string;
  actions?: ReactNode;
  /** With `items`, the same data as a table. */
  columns: readonly Column<Item>[];
  /** The chart, in a `ResponsiveContainer`. */
  children: ReactNode;
}

const VIEWS = [
  { value: 'chart', label: 'Chart' },
  { value: 'table', label: 'Table' },
] as const;

/** The view stands in the route, as `chart=table`. */
export function ChartFrame<Item>({
  title,
  height = 160,
  actions,
  children,
  ...table
}: ChartFrameProps<Item>) {
  const [params, setParams] = useRouteParams();
  const view = params.chart === 'table' ? 'table' : 'chart';
  const setView = (chosen: string) => setParams({ chart: chosen === 'table' ? chosen : undefined });
  const controls = (
    <>
      {actions}
      <Segmented label={`View of ${title}`} options={VIEWS} value={view} onChange={setView} />
    </>
  );
  return (
    <Section title={title} actions={controls}>
      <div className="chart" data-view={view} style={{ height }}>
        {view === 'chart' ? (
          children
        ) : (
          <div className="fill">
            <VirtualTable label={title} {...table} />
          </div>
        )}
      </div>
    </Section>
  );
}
