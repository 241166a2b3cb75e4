import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import type { ProcedureView } from '../../shared/api/procedures.ts';
import { useRouteParams } from '../navigation/index.ts';
import { ChartFrame, type Column, chartTheme, formatTime, openOnClick, Swatch } from '../ui/index.ts';
import { recordInWords } from './labels.tsx';

type Day = ProcedureView['days'][number];

/** Runs are counted by the day in UTC. Read without a zone, that date keeps its name in every zone. */
export const nameOfDay = (day: string): string => formatTime(`${day}T12:00`, 'date');

const COLUMNS: Column<Day>[] = [
  { title: 'Day (UTC)', cell: ({ day }) => nameOfDay(day) },
  { title: 'Succeeded', numeric: true, cell: recordInWords },
];
const SERIES = [
  { name: 'Succeeded', color: 'var(--good-solid)', count: ({ successes }: Day) => successes },
  { name: 'Failed', color: 'var(--danger-solid)', count: ({ runs, successes }: Day) => runs - successes },
];

/** Choosing a day narrows the runs to it. */
export function SuccessChart({
  procedure: { days, versions },
  onChoose,
}: {
  procedure: ProcedureView;
  onChoose: () => void;
}) {
  const [, setParams] = useRouteParams();
  function choose(day: string) {
    setParams({ day, run: undefined });
    onChoose();
  }
  return (
    <div className="section">
      <ChartFrame
        title="Runs per day (UTC)"
        height={120}
        items={days}
        keyOf={({ day }) => day}
        columns={COLUMNS}
        {...openOnClick(({ day }: Day) => choose(day))}
      >
        <ResponsiveContainer>
          <BarChart
            data={days}
            maxBarSize={28}
            accessibilityLayer={false}
            {...chartTheme.clickable}
            onClick={({ activeLabel }) => activeLabel && choose(String(activeLabel))}
          >
            <CartesianGrid {...chartTheme.grid} />
            <XAxis dataKey="day" height={22} tickFormatter={nameOfDay} {...chartTheme.axis} />
            <YAxis allowDecimals={false} width={32} tickCount={3} {...chartTheme.axis} />
            <Tooltip {...chartTheme.tooltip} labelFormatter={(day) => nameOfDay(String(day))} />
            {SERIES.map(({ name, color, count }) => (
              <Bar
                key={name}
                name={name}
                dataKey={count}
                stackId="runs"
                fill={color}
                {...chartTheme.series}
              />
            ))}
          </BarChart>
        </ResponsiveContainer>
      </ChartFrame>
      <div className="row wrap muted small">
        {SERIES.map(({ name, color }) => (
          <span key={name} className="row">
            <Swatch color={color} /> {name}
          </span>
        ))}
        <span className="grow" />
        {versions.map((one) => `Version ${one.version}: ${recordInWords(one)}`).join(' · ')}
      </div>
    </div>
  );
}
