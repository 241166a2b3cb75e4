import { expect, test } from './support/inspector.ts';
import { openAndCount } from './support/interactions.ts';

test('every way of acting on the page is counted, and loading an address loses the count', async ({
  page,
  app,
}) => {
  const interactions = await openAndCount(page, app);
  const screens = page.getByRole('navigation', { name: 'Screens' });
  await screens.getByRole('link', { name: 'Ledger' }).click();
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').click();
  await page.keyboard.type('Agent');
  await page.getByRole('combobox').fill('Settings');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.keyboard.type('gl');
  await expect(page.getByRole('heading', { name: 'Ledger' })).toBeVisible();
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'Settings' })).toBeVisible();
  await screens.getByRole('link', { name: 'Agents' }).dispatchEvent('click');

  expect(await interactions.list()).toEqual([
    'click "Ledger"',
    'press Ctrl k',
    expect.stringMatching(/^type in/),
    'press g l',
    'go back or forward',
    'scripted click',
  ]);
  await expect(interactions.expectAtMost(5)).rejects.toThrow('Interactions: click');
  await page.goto(`${app.url}/forget`);
  await expect(interactions.expectAtMost(100)).rejects.toThrow();
});
