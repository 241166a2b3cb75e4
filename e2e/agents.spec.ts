import { expect, expectAccessible, test } from './support/inspector.ts';

test('an agent is suspended, given a new token and revoked', async ({ page, app, agent, open }) => {
  const worksWith = async (token) => (await app.as(token).send('GET', '/status')).status === 200;
  await open(`/agents?agent=${agent.id}`);
  const detail = page.getByRole('region', { name: 'Agent', exact: true });
  async function access(name) {
    await detail.getByRole('button', { name: 'Access' }).click();
    await page.getByRole('menuitem', { name }).click();
  }
  await access('MCP settings');
  await expect(page.getByRole('figure', { name: 'MCP settings' })).toContainText('Bearer YOUR_TOKEN');
  await page.keyboard.press('Escape');

  await detail.getByRole('button', { name: 'Suspend' }).click();
  await expect(detail.getByText('suspended', { exact: true })).toBeVisible();
  expect(await worksWith(agent.token)).toBe(false);
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expect.poll(() => worksWith(agent.token)).toBe(true);

  await access('New token…');
  await page.getByRole('button', { name: 'Replace token' }).click();
  const dialog = page.getByRole('dialog', { name: 'Connect the agent' });
  const token = await dialog.getByRole('figure', { name: 'token', exact: true }).innerText();
  await dialog.getByRole('radio', { name: 'stdio' }).click();
  await expect(dialog.getByRole('figure', { name: 'MCP settings' })).toContainText(
    `"MEMDESK_TOKEN": "${token}"`,
  );
  await expectAccessible(page);
  await dialog.getByRole('button', { name: 'Done' }).click();
  await expect(page.locator('body')).not.toContainText(token);
  expect([await worksWith(agent.token), await worksWith(token)]).toEqual([false, true]);

  await access('Revoke…');
  await page.getByRole('button', { name: 'Revoke agent' }).click();
  await expect(detail.getByText('revoked', { exact: true })).toBeVisible();
  expect(await worksWith(token)).toBe(false);
});
