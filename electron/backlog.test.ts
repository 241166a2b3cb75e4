import { expect, test } from 'vitest';
import { BacklogWatch, describeBacklog } from './backlog.ts';

const now = Date.parse('2026-05-12T12:00:00Z');

test.each([
  [0, undefined, 'Nothing waits for review'],
  [1, '2026-05-12T11:59:30Z', '1 proposal waits for review (oldest: under a minute)'],
  [2, '2026-05-12T10:30:00Z', '2 proposals wait for review (oldest: 1 hour)'],
  [1200, '2026-04-21T12:00:00Z', '1,200 proposals wait for review (oldest: 21 days)'],
])('%i pending since %s', (pending, oldestAt, text) => {
  expect(describeBacklog({ pending, oldestAt }, now)).toBe(text);
});

test('a burst of proposals notifies once, and the rest are told after the quiet time', () => {
  const watch = new BacklogWatch();
  const at = (minutes, pending) => watch.shouldNotify(pending, { focused: false, now: minutes * 60_000 });
  expect([at(0, 1), at(1, 5), at(9, 6), at(10, 6), at(30, 6)]).toEqual([true, false, false, true, false]);
});

test('what the person saw arrive, or has decided, is no news', () => {
  const watch = new BacklogWatch();
  expect(watch.shouldNotify(3, { focused: true, now })).toBe(false);
  expect(watch.shouldNotify(3, { focused: false, now })).toBe(false);
  expect(watch.shouldNotify(1, { focused: false, now })).toBe(false);
  expect(watch.shouldNotify(2, { focused: false, now })).toBe(true);
});
