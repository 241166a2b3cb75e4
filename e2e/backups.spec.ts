import { statSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder, scratchFolder } from './support/app.ts';
import { expect, expectAccessible, test } from './support/inspector.ts';

test('an owner makes a backup from Settings, after a refusal that loses nothing typed', async ({
  page,
  app,
  open,
}) => {
  const folder = scratchFolder();
  const file = join(folder, 'desk.backup');
  await open('/settings?section=backups');
  await page.getByRole('button', { name: 'Make a backup…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('File').fill(join(app.dataDir, 'inside.backup'));
  await dialog.getByLabel('Passphrase').fill('a long passphrase');
  await dialog.getByLabel('Once more').fill('another');
  await expect(dialog.getByRole('button', { name: 'Back up' })).toBeDisabled();
  await dialog.getByLabel('Once more').fill('a long passphrase');
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('must be outside the data folder');

  await dialog.getByLabel('File').fill(file);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('row', { name: /desk\.backup/ })).toBeVisible();
  expect(statSync(file).size).toBeGreaterThan(500);
  await expectAccessible(page);
  removeFolder(folder);
});
