import { expect, test } from 'vitest';
import { isInView, joinPages, newerThan } from './pages.ts';

const page = (ids, { isStale = false, ...reply } = {}) => ({
  reply: { items: [...ids].map((id) => ({ id })), total: 6, ...reply },
  purges: 0,
  isStale,
});

test('a row that moved from one page to the next is listed once, under the freshest total', () => {
  const joined = joinPages([page('abc', { isStale: true }), page('cde', { total: 7 })]);
  expect(joined.items.map(({ id }) => id).join('')).toBe('abcde');
  expect(joined.total).toBe(7);
});

test('rows that were loaded are not counted as newer', () => {
  expect(newerThan([page('abc', { isStale: true, newer: 0 }), page('def', { newer: 5 })])).toBe(2);
});

test('a page is in view if one of its rows is', () => {
  const pages = [page('abc'), page('def'), page('ghi')];
  const inView = (view) => pages.map((_, position) => isInView(pages, position, view));
  expect(inView({ first: 3, last: 5 })).toEqual([false, true, false]);
  expect(inView({ first: 2, last: 6 })).toEqual([true, true, true]);
  expect(inView(undefined)).toEqual([true, true, true]);
});
