import { expect, test } from 'vitest';
import { links, placeOf } from './links.ts';
import { hrefOf } from './route.ts';

const here = { pathname: '/ledger', search: '?space=space_2&actor=agent_3' };

test.each([
  ['mem_9', '/ledger?space=space_2&actor=agent_3&memory=mem_9'],
  ['call_9', '/context?call=call_9&space=space_2'],
  ['agent_9', '/agents?agent=agent_9&space=space_2'],
  ['space_9', '/memories?space=space_9'],
  ['constructor_9', '/ledger?receipt=9&space=space_2'],
])('%s leads to %s', (id, href) => {
  expect(hrefOf(placeOf(id), here)).toBe(href);
});

test('what is not an id leads nowhere', () => {
  expect(placeOf('memdesk')).toBeUndefined();
});

test('a list of ids survives the address', () => {
  const href = hrefOf(links.forget({ ids: ['mem_1', 'turn_2'] }), here);
  expect(new URL(href, 'http://127.0.0.1').searchParams.get('ids')).toBe('mem_1,turn_2');
});
