// What the tray and notifications say of the review queue.
import type { ReviewBacklog } from '../shared/desktop.ts';
import { plural } from '../shared/text.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const QUIET_TIME = 10 * MINUTE;

function age(milliseconds: number): string {
  if (milliseconds < MINUTE) return 'under a minute';
  if (milliseconds < HOUR) return plural(Math.floor(milliseconds / MINUTE), 'minute');
  if (milliseconds < DAY) return plural(Math.floor(milliseconds / HOUR), 'hour');
  return plural(Math.floor(milliseconds / DAY), 'day');
}

export function describeBacklog({ pending, oldestAt }: ReviewBacklog, now: number): string {
  if (pending === 0) return 'Nothing waits for review';
  const count = `${plural(pending, 'proposal waits', 'proposals wait')} for review`;
  return oldestAt ? `${count} (oldest: ${age(now - Date.parse(oldestAt))})` : count;
}

/** Decides when to notify: on news only, never while the person is looking, and seldom. */
export class BacklogWatch {
  #known = 0;
  #notifiedAt = Number.NEGATIVE_INFINITY;

  shouldNotify(pending: number, { focused, now }: { focused: boolean; now: number }): boolean {
    const isNews = !focused && pending > this.#known;
    // News that falls in the quiet time stays news, and is told when that ends.
    if (isNews && now - this.#notifiedAt < QUIET_TIME) return false;
    this.#known = pending;
    if (isNews) this.#notifiedAt = now;
    return isNews;
  }
}
