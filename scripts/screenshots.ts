// Takes the manual's pictures from the real app, on the demo: npm run screenshots
// With a folder as its argument, it saves every screen there instead, at two widths and in both themes.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { build } from '../e2e/support/build.ts';
import { spawnApp } from '../e2e/support/runtime.ts';
import { findChromium } from '../runtime/shell/chromium.ts';

const row = (name) => (page) => page.getByRole('row', { name }).first().click();

/** Each screen, with what to do there before the picture is taken. */
const SCREENS = {
  overview: undefined,
  review: row(/health check/),
  context: row(/When a deploy fails/),
  memories: row(/When a deploy fails/),
  procedures: undefined,
  ledger: row(/proposed an edit/),
  async forget(page) {
    await page.getByLabel('Text to find').fill('amber-otter-42');
    await page.keyboard.press('Enter');
    await page.getByRole('region', { name: 'How it spread' }).waitFor();
  },
  agents: undefined,
  settings: undefined,
};
const IN_THE_MANUAL = ['context', 'review', 'ledger', 'forget'];
const WIDE = { width: 1440, height: 900 };
const NARROW = { width: 1024, height: 720 };
/** Long enough for a pane to load and a chart to follow its new size. */
const SETTLE_MS = 1200;

const [everything] = process.argv.slice(2);
const folder = everything ?? 'docs/images';
mkdirSync(folder, { recursive: true });
build();
const app = await spawnApp({ args: ['--demo'] });
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const page = await browser.newPage({ viewport: WIDE });
  await page.goto(await app.signInLink());
  await page.getByRole('navigation', { name: 'Screens' }).waitFor();
  const { items: sessions } = await app.owner.get('/sessions');
  const release = sessions.find(({ handle }) => handle === 'Ship release 4.2');
  for (const name of everything ? Object.keys(SCREENS) : IN_THE_MANUAL) {
    await page.goto(
      `${app.url}/${name}${['context', 'ledger'].includes(name) ? `?session=${release.id}` : ''}`,
    );
    await SCREENS[name]?.(page);
    await page.mouse.move(0, 0);
    for (const viewport of everything ? [NARROW, WIDE] : [WIDE]) {
      await page.setViewportSize(viewport);
      await page.waitForTimeout(SETTLE_MS);
      for (const colorScheme of everything ? ['dark', 'light'] : ['light']) {
        await page.emulateMedia({ colorScheme });
        const file = everything ? `${name}-${viewport.width}-${colorScheme}.png` : `${name}.png`;
        await page.screenshot({ path: join(folder, file), animations: 'disabled' });
      }
    }
  }
} finally {
  await browser.close();
  await app.close();
}
