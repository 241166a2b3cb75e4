import { useEffect, useReducer } from 'react';
import { formatTime, type TimeFormat } from './format.ts';

/** Local time, with UTC on hover. */
export function Time({ at, format }: { at: string | number; format?: TimeFormat }) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    if (format !== 'ago') return;
    const timer = setInterval(tick, 30_000);
    return () => clearInterval(timer);
  }, [format]);
  const utc: string | null = new Date(at).toJSON();
  return (
    <time dateTime={utc} title={utc?.replace('T', ' ').replace(/\.\d+Z$/, ' UTC')}>
      {formatTime(at, format)}
    </time>
  );
}
