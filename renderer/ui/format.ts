const whole = new Intl.NumberFormat('en-US');
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat('en-US', { style: 'percent' });
const relative = new Intl.RelativeTimeFormat('en', { style: 'long' });

export const formatNumber = (value: number): string => whole.format(value);
/** 60,500 is `60.5K`. */
export const formatCompact = (value: number): string => compact.format(value);
/** 0.96 is `96%`. */
export const formatPercent = (share: number): string => percent.format(share);
export const capitalize = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function formatBytes(bytes: number): string {
  const units = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'];
  const step = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${whole.format(Number((bytes / 1024 ** step).toFixed(1)))} ${units[step]}`;
}

export type TimeFormat = 'minute' | 'second' | 'clock' | 'date' | 'ago';

const day = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });
const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const SPANS = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

function formatAgo(date: Date, now: number): string {
  const seconds = (date.getTime() - now) / 1000;
  const span = SPANS.find(([, length]) => Math.abs(seconds) >= length);
  return span ? relative.format(Math.trunc(seconds / span[1]), span[0]) : 'just now';
}

/** In the local zone. The year is left out while it is this one. */
export function formatTime(at: string | number, format: TimeFormat = 'minute', now = Date.now()): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return 'unknown time';
  if (format === 'ago') return formatAgo(date, now);
  const time = clock.format(date);
  if (format === 'clock') return time;
  const year = date.getFullYear() === new Date(now).getFullYear() ? '' : ` ${date.getFullYear()}`;
  if (format === 'date') return day.format(date) + year;
  return `${day.format(date)}${year}, ${format === 'second' ? time : time.slice(0, 5)}`;
}

/** `2026-05-12 09:00:00 UTC`. */
export function formatUtc(at: string | number): string | undefined {
  const iso: string | null = new Date(at).toJSON();
  return iso?.replace('T', ' ').replace(/\.\d+Z$/, ' UTC');
}
