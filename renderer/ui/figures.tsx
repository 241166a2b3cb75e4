import type { ReactNode } from 'react';
import { ProgressBar } from 'react-aria-components';
import { Link, type Place } from '../navigation/index.ts';
import { formatCompact, formatNumber } from './format.ts';
import { Swatch, type Tone } from './tag.tsx';

export function Stats({ children }: { children: ReactNode }) {
  return <div className="stats">{children}</div>;
}

interface StatProps {
  value: ReactNode;
  label: ReactNode;
  tone?: Tone;
  /** Where the figure leads, or what pressing it does. */
  to?: Place;
  onPress?: () => void;
  /** For a figure that filters the list under it. */
  isPressed?: boolean;
}

export function Stat({ value, label, tone, to, onPress, isPressed }: StatProps) {
  const content = (
    <>
      <span className="stat-value" data-tone={tone}>
        {typeof value === 'number' ? formatNumber(value) : value}
      </span>{' '}
      <span className="muted">{label}</span>
    </>
  );
  if (onPress) {
    return (
      <button type="button" className="card stat" aria-pressed={isPressed} onClick={onPress}>
        {content}
      </button>
    );
  }
  return to ? (
    <Link to={to} className="card stat">
      {content}
    </Link>
  ) : (
    <div className="card stat">{content}</div>
  );
}

const widthOf = (value: number, max: number) => `${max > 0 ? Math.min(100, (100 * value) / max) : 0}%`;

/** Used against a maximum. The figures are text, so it may stand inside a button. */
export function Meter({
  label,
  value,
  max,
  color,
}: {
  label: string;
  value: number;
  max: number;
  /** A tier's. Without it the bar is grey, so that it is not taken for one. */
  color?: string;
}) {
  return (
    <div className="meter">
      <div className="row">
        {color && <Swatch color={color} />}
        <span className="grow truncate">{label}</span>
        <span className="numeric">
          <strong>{formatNumber(value)}</strong> <span className="muted">/ {formatCompact(max)}</span>
        </span>
      </div>
      <div className="bar">
        <div style={{ width: widthOf(value, max), background: color ?? 'var(--text-muted)' }} />
      </div>
    </div>
  );
}

/** Without `total`, it only shows that work goes on. */
export function Progress({ label, done, total }: { label: string; done: number; total?: number }) {
  const isEndless = !total;
  return (
    <ProgressBar
      className="bar"
      aria-label={label}
      value={done}
      maxValue={total || 1}
      isIndeterminate={isEndless}
      data-endless={isEndless || undefined}
    >
      <div style={{ width: total ? widthOf(done, total) : '30%', background: 'var(--accent-solid)' }} />
    </ProgressBar>
  );
}
