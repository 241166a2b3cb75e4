import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { spawnApp } from '../../e2e/support/runtime.ts';

test('the demo fills a separate, labelled folder, once', async () => {
  const app = await spawnApp({ args: ['--demo'] });
  onTestFinished(() => app.close());
  const status = await app.owner.get('/status');
  expect(status).toMatchObject({ demo: true, dataDir: `${app.dataDir}-demo` });
  expect(existsSync(app.dataDir)).toBe(false);
  expect(status.review.pending).toBeGreaterThanOrEqual(3);

  const release = (await app.owner.get('/sessions')).items.find(
    ({ handle }) => handle === 'Ship release 4.2',
  );
  expect((await app.owner.get(`/sessions/${release.id}/tasks`)).items.map(({ depth }) => depth)).toContain(2);
  const leak = await app.owner.post('/purges/preview', { scope: { text: 'amber-otter-42' } });
  expect(leak.items.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['fact', 'episode', 'rule']));

  await app.restart();
  expect((await app.owner.get('/status')).memories).toBe(status.memories);
});
