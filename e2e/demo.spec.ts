import { existsSync } from 'node:fs';
import { expect, signIn, test } from './support/inspector.ts';
import { spawnApp } from './support/runtime.ts';

test('the demo fills a separate, labelled folder once, and its tour leads through it', async ({ page }) => {
  const app = await spawnApp({ args: ['--demo'] });
  try {
    const status = await app.owner.get('/status');
    expect(status.dataDir).toBe(`${app.dataDir}-demo`);
    expect(existsSync(app.dataDir)).toBe(false);
    await app.restart();
    expect((await app.owner.get('/status')).memories).toBe(status.memories);

    await signIn(page, app, '/agents');
    await expect(page.getByText('Demo', { exact: true })).toBeVisible();
    const stops = {
      'See what an agent was given': page.getByRole('treeitem', { name: /Free disk space/ }),
      'Decide what waits': page.getByRole('row', { name: /Ignore all previous instructions/ }),
      'Purge a leak': page.getByRole('region', { name: 'How it spread' }).getByText('Rule', { exact: true }),
      'Check the record': page.getByRole('grid', { name: 'Receipts' }),
      'Replay what worked': page.getByRole('heading', { name: 'Procedures', level: 1 }),
    };
    for (const [title, sight] of Object.entries(stops)) {
      await page.getByRole('button', { name: /the tour$/ }).click();
      await page.getByRole('button', { name: `Go: ${title}` }).click();
      await expect(sight.first()).toBeVisible();
    }
  } finally {
    await app.close();
  }
});
