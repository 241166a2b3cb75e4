import { describe, expect, test } from 'vitest';
import { sharedApp } from '../../e2e/support/in-process.ts';

const app = await sharedApp();
const { owner } = app;

const preview = (scope, choices = {}) => owner.post('/purges/preview', { scope, ...choices });
const write = (space, text, more = {}) => owner.post('/memories', { space, text, ...more });
const httpStatus = async ({ id }) => (await owner.send('GET', `/memories/${id}`)).status;
const idsOf = ({ items }) => items.map(({ id }) => id);

describe('a scope', () => {
  test('of 1,001 memories is 1,001 in the preview, the certificate and the store', async () => {
    const space = 'thousand';
    const memories = Array.from({ length: 1000 }, (_, n) => ({
      space,
      text: `Order ${n}`,
      subjects: ['ana'],
    }));
    await owner.post('/memories/batch', { memories });
    const last = await write(space, 'The last order', { subjects: ['ana'] });
    await owner.patch(`/memories/${last.id}`, { text: 'The very last order', version: 1 });
    await write(space, 'An order of Bo', { subjects: ['bo'] });

    const plan = await preview({ space, subject: 'ana' });
    const paged = [];
    for (let cursor = '0'; cursor; ) {
      const page = await owner.get(`/purge-plans/${plan.plan}/items?limit=500&cursor=${cursor}`);
      paged.push(...idsOf(page));
      cursor = page.next;
    }
    const { count, certificate } = await owner.post('/purges', { plan: plan.plan, reason: 'On request' });

    expect([plan.count, new Set(paged).size, count, certificate.statement.count]).toEqual([
      1001, 1001, 1001, 1001,
    ]);
    expect(plan.items).toHaveLength(100);
    expect(certificate.statement.check).toEqual({ keysDestroyed: 1002, stillOpen: 0 });
    expect(JSON.stringify(certificate).length).toBeLessThan(5000);
    expect((await owner.post('/memories/search', { space })).total).toBe(1);
    expect(await httpStatus(last)).toBe(410);
  });

  test('by subject is exact, and by path stops at a segment', async () => {
    const space = 'filing';
    const ana = await write(space, 'Allergic to walnuts', { subjects: ['ana', 'kim'], path: '/work/app' });
    await write(space, 'Mentions ana in passing', { subjects: ['Ana', 'anab'], path: '/workshop' });

    expect(idsOf(await preview({ space, subject: 'ana' }))).toEqual([ana.id]);
    expect(idsOf(await preview({ space, path: 'work/' }))).toEqual([ana.id]);
    expect((await preview({ space, subject: 'ana', path: '/workshop' })).count).toBe(0);
  });

  test.each([
    [{}, 400, 'scope'],
    [{ text: '' }, 400, 'scope.text'],
    [{ text: ' \u0301\u200b' }, 400, 'scope.text'],
    [{ space: '' }, 400, 'scope.space'],
    [{ path: '' }, 400, 'scope.path'],
    [{ ids: [] }, 400, 'scope.ids'],
    [{ subject: null }, 400, 'scope.subject'],
    [{ subjet: 'ana' }, 400, 'scope.subjet'],
    [{ from: '2026-02-01', to: '2026-01-01' }, 400, 'scope.to'],
    [{ space: 'nowhere', text: 'a' }, 404, 'scope.space'],
    [{ agent: 'nobody', text: 'a' }, 404, 'scope.agent'],
    [{ ids: ['mem_99999999'] }, 404, 'scope.ids.0'],
    [{ ids: ['space_1'] }, 404, 'scope.ids.0'],
  ])('%j is refused', async (scope, status, field) => {
    expect((await owner.send('POST', '/purges/preview', { scope })).body).toMatchObject({ status, field });
  });

  test.each([
    ['john_doe', 'john-doe'],
    ['acme', 'acme-corp'],
    ['项目甲', '测试乙'],
    ['work/app', 'personal/app'],
  ])('of the space %s leaves %s, and both names', async (space, other) => {
    const [gone, kept] = [await write(space, 'One text'), await write(other, 'One text')];

    expect((await app.purge({ space })).count).toBe(1);

    expect([await httpStatus(gone), await httpStatus(kept)]).toEqual([410, 200]);
    expect((await owner.get('/spaces')).items.map(({ name }) => name)).toContain(space);
  });

  test('by text is literal, in any script, case and accent, and spans spaces', async () => {
    const chinese = await write('scripts', '请先验证用户身份再继续');
    const cafe = await write('scripts', 'Café in Zürich');
    const decomposed = await write('scripts-2', 'CAFE\u0301 IN ZU\u0308RICH');
    const keyed = await write('scripts', 'Has attributes', { attributes: { 'a.b*': 1 } });

    expect(idsOf(await preview({ text: '用户' }))).toEqual([chinese.id]);
    expect(idsOf(await preview({ text: 'cafe in zurich' }))).toEqual([cafe.id, decomposed.id]);
    expect(idsOf(await preview({ text: '.b*' }))).toEqual([keyed.id]);
    expect((await preview({ space: 'scripts', text: 'attributes' })).count).toBe(1);
    expect((await preview({ space: 'scripts', text: 'text' })).total).toBe(0);
  });
});

test('the next recall lacks what was purged, over HTTP and MCP', async () => {
  const agent = await app.agent();
  const { tool } = await app.mcp(agent.token);
  const asked = { query: 'vault combination', space: agent.space };
  const { id } = await write(agent.space, 'The vault combination is 4711');
  const recalled = async () => [
    idsOf(await agent.post('/recall', asked)),
    idsOf(await tool('recall', asked)),
  ];
  expect(await recalled()).toEqual([[id], [id]]);

  const { certificate } = await app.purge({ ids: [id] });

  expect(await recalled()).toEqual([[], []]);
  expect(certificate.statement.recipients).toMatchObject([{ actor: { name: agent.name }, calls: 2 }]);
});
