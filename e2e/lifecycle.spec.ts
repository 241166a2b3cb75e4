import { filesHolding } from './support/app.ts';
import { expect, signIn, test } from './support/inspector.ts';

const PROPOSED = 'Never deploy without an approved change ticket.';
const EDITED = 'Never deploy without a countersigned change ticket.';
const KEPT = 'Billing is deployed to three hosts behind lb-2.';

test('an agent works over MCP while a person watches, approves, edits and purges', async ({
  page,
  ownApp: app,
}) => {
  const go = (screen) =>
    page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: screen }).click();
  const pane = page.getByRole('complementary', { name: 'Memory' });
  const { token } = await app.agent('deploy-bot', ['default']);
  const { tool } = await app.mcp(token);
  const session = 'release';
  await signIn(page, app, '/context');

  await test.step('nested tasks appear as a tree', async () => {
    const root = await tool('open_task', { session, goal: 'Ship release 4.2' });
    const deploy = await tool('open_task', { session, goal: 'Deploy billing', parent: root.id });
    await tool('open_task', { session, goal: 'Free disk space', parent: deploy.id });
    await tool('record_turn', { session, role: 'tool', tool: 'df', text: '0.8G available on bill-02' });
    for (const [index, name] of [/Ship release/, /Deploy billing/, /Free disk space/].entries()) {
      await expect(page.getByRole('treeitem', { name })).toHaveAttribute('aria-level', String(index + 1));
    }
  });

  const kept = await tool('remember', { session, text: KEPT });
  const { id, status } = await tool('remember', { session, kind: 'constraint', text: PROPOSED });

  await test.step('a proposed constraint is not served', async () => {
    expect(status).toBe('pending');
    const replies = [
      await tool('context', { session }),
      await tool('recall', { query: 'approved change ticket' }),
    ];
    expect(replies[0].text).toContain(KEPT);
    expect(JSON.stringify(replies)).not.toContain('Never deploy');
  });

  await test.step('once approved on screen, it opens the next context', async () => {
    await go('Review');
    await expect(page.getByRole('row', { name: PROPOSED })).toBeVisible();
    await page.getByRole('button', { name: 'Approve', exact: true }).click();
    await expect(page.getByRole('row', { name: PROPOSED })).toBeHidden();
    const { text, items } = await tool('context', { session });
    expect(items[0]).toEqual({ id, version: 1 });
    expect(text.split('\n').slice(0, 3).join('\n')).toContain(PROPOSED);
  });

  await test.step('the person edits it, and sees both versions with their receipts', async () => {
    await go('Context');
    await page.getByRole('row', { name: PROPOSED }).click();
    await pane.getByRole('button', { name: 'Edit' }).click();
    await page.getByLabel('Text', { exact: true }).fill(EDITED);
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await expect(pane.locator('ins').last()).toContainText('countersigned');
    await pane.getByText('Version 1', { exact: true }).click();
    const { items: versions } = await app.owner.get(`/memories/${id}/versions`);
    expect(versions.map(({ text, author }) => [text, author.name])).toEqual([
      [EDITED, 'owner'],
      [PROPOSED, 'deploy-bot'],
    ]);
    for (const { receipt } of versions)
      await expect(
        pane.getByRole('link', { name: new RegExp(`receipt ${receipt}\\b`, 'i') }).first(),
      ).toBeVisible();
    expect((await tool('context', { session })).text).toContain(EDITED);
    expect(filesHolding(app.dataDir, 'change ticket')).toEqual([]);
  });

  await test.step('the person purges it', async () => {
    await pane.getByText('Purge…').click();
    await page.getByLabel('Reason').fill('No longer our policy');
    await page.getByRole('button', { name: 'Purge 1 item…' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Purge 1 item' }).click();
    await expect(page.getByRole('heading', { name: '1 item purged' })).toBeVisible();
  });

  await test.step('after a restart it is gone, the rest is there, and the ledger verifies', async () => {
    await app.restart();
    const { text } = await (await app.mcp(token)).tool('context', { session });
    expect(text).not.toContain('Never deploy');
    for (const rest of [KEPT, 'Free disk space', 'bill-02']) expect(text).toContain(rest);
    expect((await app.owner.send('GET', `/memories/${id}`)).status).toBe(410);
    expect((await app.owner.get(`/memories/${kept.id}`)).text).toBe(KEPT);
    for (const words of ['Never deploy', 'three hosts']) expect(filesHolding(app.dataDir, words)).toEqual([]);

    await signIn(page, app, '/ledger');
    await expect(page.getByRole('row', { name: /proposed a constraint purged/ })).toBeVisible();
    await page.getByRole('button', { name: 'Verify' }).click();
    await expect(page.getByText(/The ledger verifies: \d+ receipts/)).toBeVisible();
  });
});
