import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, signIn, test } from './support/inspector.ts';

test('an owner adds an auditor and removes owner.token, and each then signs in by name', async ({
  page,
  ownApp,
}) => {
  const agent = await ownApp.agent();
  await agent.post('/memories', { space: agent.space, kind: 'rule', text: 'Lint first' });
  await signIn(page, ownApp, '/settings?section=people');
  const dialog = page.getByRole('dialog');
  const button = (name) => page.getByRole('button', { name, exact: true });
  async function choose(passphrase, submit) {
    await dialog.getByLabel('Passphrase', { exact: true }).fill(passphrase);
    await dialog.getByLabel('Once more').fill(passphrase);
    await button(submit).click();
  }
  async function enter(name, passphrase) {
    await page.getByLabel('Name', { exact: true }).fill(name);
    await page.getByLabel('Passphrase or personal token').fill(passphrase);
    await button('Sign in').click();
  }

  await button('Add person').click();
  await dialog.getByLabel('Name').fill('Audit desk');
  await dialog.getByRole('button', { name: /Role/ }).click();
  await page.getByRole('option', { name: 'Auditor' }).click();
  await expect(page.getByRole('listbox')).toBeHidden();
  await expectAccessible(page);
  await choose('seven green herons', 'Add');
  await expect(page.getByRole('row', { name: /Audit desk/ })).toContainText('auditor');

  await button('Remove owner.token…').click();
  await choose('nine quiet harbours', 'Remove');
  await expect(button('Restore owner.token')).toBeVisible();
  expect(existsSync(join(ownApp.dataDir, 'owner.token'))).toBe(false);

  await button('Signed in as owner').click();
  await page.getByRole('menuitem', { name: 'Switch person…' }).click();
  await enter('Audit desk', 'a wrong guess');
  await expect(dialog.getByRole('alert')).toContainText('wrong');
  await enter('Audit desk', 'seven green herons');
  await expect(button('Signed in as Audit desk')).toBeVisible();
  await page
    .getByRole('navigation', { name: 'Screens' })
    .getByRole('link', { name: /Review/ })
    .click();
  await expect(page.getByRole('region', { name: 'Proposal', exact: true })).toContainText('Lint first');
  await expect(button('Approve')).toHaveCount(0);

  await button('Signed in as Audit desk').click();
  await page.getByRole('menuitem', { name: 'Sign out' }).click();
  await enter('owner', 'nine quiet harbours');
  await expect(button('Approve')).toBeVisible();
});
