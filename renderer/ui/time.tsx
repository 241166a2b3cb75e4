import { useEffect, useReducer } from 'react';
import { formatTime, formatUtc, type TimeFormat } from './format.ts';

interface TimeProps {
  at: string | number;
  format?: TimeFormat;
  /** Prints UTC as well, for the pane in which a person reads one thing closely. */
  withUtc?: boolean;
}

/** Local time, with UTC on hover. */
export function Time({ at, format, withUtc }: TimeProps) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (format !== 'ago') return;
    const timer = setInterval(tick, 30_000);
    return () => clearInterval(timer);
  }, [format]);
  const utc = formatUtc(at);
  return (
    <time dateTime={new Date(at).toJSON()} title={utc}>
      {formatTime(at, format)}
      {withUtc && <span className="time-utc muted small"> {utc}</span>}
    </time>
  );
}
