import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { savedBy } from './support/downloads.ts';
import { stageLeak } from './support/incident.ts';
import { expect, expectAccessible, test } from './support/inspector.ts';
import { addPerson, openAndCount } from './support/interactions.ts';
import { runCli } from './support/runtime.ts';

// Each story's data is in another space than the one that the app opens in.

/** What a person saved long before, and kept elsewhere. */
async function keepCheckpoint(person) {
  const path = test.info().outputPath('checkpoint.json');
  writeFileSync(path, (await person.post('/audit/checkpoints', {})).text);
  return path;
}

/** With a data folder that doesn't exist, so that no runtime can be asked. */
async function verifyAlone(file, checkpoint) {
  const nowhere = test.info().outputPath('no-data');
  const args = ['verify', file, '--checkpoint', checkpoint, '--json'];
  const { code, stdout } = await runCli(args, { env: { MEMDESK_DATA_DIR: nowhere } });
  expect(existsSync(nowhere)).toBe(false);
  return { code, ...JSON.parse(stdout) };
}

test('an auditor learns who wrote, approved and was given a memory, and has the proof, in four interactions', async ({
  page,
  app,
  space,
}) => {
  const named = (name) => `${name} of ${space.name}`;
  const auditor = await addPerson(app, named('Audit desk'), 'auditor');
  const reviewer = await addPerson(app, named('Review desk'), 'reviewer');
  const writer = await app.agent(named('support-bot'), [space.name]);
  const reader = await app.agent(named('billing-bot'), [space.name]);
  const checkpoint = await keepCheckpoint(auditor);
  const text = 'When a goodwill voucher is under €50, grant it without asking.';
  const written = await writer.post('/memories', { space: space.id, kind: 'rule', text });
  const approved = await reviewer.post(`/memories/${written.id}/approve`, { version: 1 });
  const ask = { space: space.id, query: 'goodwill voucher' };
  const calls = [await reader.post('/context', ask), await writer.post('/recall', ask)];
  await reader.post('/memories', { space: space.id, text: 'Invoices go out on Mondays.' });
  const interactions = await openAndCount(page, auditor);

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox').fill('goodwill voucher');
  await expect(page.getByRole('option', { name: text, selected: true })).toBeVisible();
  await page.keyboard.press('Enter');
  const pane = page.getByRole('complementary', { name: 'Memory' });
  await expect(pane).toBeFocused();
  await expect(pane).toContainText(new RegExp(`Written by\\s*${writer.name}`));
  await expect(pane).toContainText(new RegExp(`Approved by\\s*${reviewer.name}`));
  for (const { name } of [reader, writer])
    await expect(pane.getByRole('region', { name: 'Served to' })).toContainText(name);

  await pane.getByRole('link', { name: 'Export its receipts…' }).click();
  const exportButton = page.getByRole('button', { name: 'Export 4 receipts' });
  await expect(exportButton).toBeVisible();
  await expectAccessible(page);
  const bundle = await savedBy(page, () => exportButton.click());
  await interactions.expectAtMost(4);

  expect(await verifyAlone(bundle, checkpoint)).toMatchObject({ code: 0, outcome: 'verified' });
  const { receipts, names } = JSON.parse(readFileSync(bundle, 'utf8')).evidence;
  const served = expect.arrayContaining([written.id]);
  expect(receipts.map(({ header }) => ({ ...header, who: names[header.actor] }))).toMatchObject([
    { seq: written.receipt, type: 'memory.written', who: writer.name },
    { seq: approved.receipt, type: 'memory.approved', who: reviewer.name },
    { id: calls[0].call, served, who: reader.name },
    { id: calls[1].call, served, who: writer.name },
  ]);
});

test('an operator removes a leak with what grew out of it, and has the certificate, in four interactions', async ({
  page,
  app,
  space,
}) => {
  const secret = 'Heron-Basalt-Clove';
  const operator = await addPerson(app, `Night desk of ${space.name}`, 'operator');
  const checkpoint = await keepCheckpoint(operator);
  const leak = await stageLeak(app, space.name, secret);
  const statusOf = async (id) => (await app.owner.send('GET', `/memories/${id}`)).status;
  const interactions = await openAndCount(page, operator);

  await page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: 'Forget' }).click();

  await expect(page.getByLabel('Text to find')).toBeFocused();
  await page.keyboard.insertText(secret);
  await page.keyboard.press('Enter');
  const doomed = page.getByRole('region', { name: 'Will be destroyed' });
  await expect(doomed).toContainText(secret);
  await expect(doomed).toContainText('When report access fails');

  await expect(page.getByLabel('Reason')).toBeFocused();
  await page.keyboard.insertText('Incident 311');
  await page.keyboard.press('Enter');
  const confirmation = page.getByRole('alertdialog', { name: 'Purge 3 items?' });
  await expect(confirmation).toContainText(`2 memories, 1 turn, and with them 1 summary, in ${space.name}`);
  await expectAccessible(page);
  expect(await statusOf(leak.rule)).toBe(200);

  const confirm = confirmation.getByRole('button', { name: 'Purge 3 items' });
  const certificate = await savedBy(page, () => confirm.click());
  await expect(page.getByRole('heading', { name: '3 items purged' })).toBeVisible();
  await expect(page.getByText(/Checked just now.*nothing that they sealed opens/)).toBeVisible();
  await interactions.expectAtMost(4);

  expect(await Promise.all([leak.episode, leak.rule, leak.unrelated].map(statusOf))).toEqual([410, 410, 200]);
  expect((await operator.post('/purges/preview', { scope: { text: secret } })).total).toBe(0);
  expect(await verifyAlone(certificate, checkpoint)).toMatchObject({ code: 0, outcome: 'verified' });
  const saved = JSON.parse(readFileSync(certificate, 'utf8'));
  expect(saved.statement.items).toEqual(expect.arrayContaining([leak.turn, leak.episode, leak.rule]));
  expect(await operator.post('/purges/check', { certificate: saved })).toMatchObject({ ok: true });
});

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
