import { expect, test } from './support/inspector.ts';
import { openAndCount } from './support/interactions.ts';

/** The bad answer follows the second of four calls, in a space that is not the one the app opens on. */
async function refuseReturn(app, agent) {
  const place = { space: agent.space, session: `chat of ${agent.name}` };
  const turn = (role, text) => agent.post('/turns', { ...place, role, text });
  const answer = async (question, reply) => {
    await turn('user', question);
    await agent.post('/context', { ...place, query: question });
    await turn('assistant', reply);
  };
  await app.owner.post('/memories', { space: agent.space, text: 'Shoes can be returned within 14 days.' });
  await agent.post('/memories', {
    space: agent.space,
    kind: 'rule',
    text: 'Accept a return of shoes for 30 days.',
  });
  await answer('Is my order on its way?', 'It was delivered 20 days ago.');
  await answer('Can I return the shoes?', `No, it is too late, says ${agent.name}.`);
  await answer('May I speak to a person?', 'Of course.');
  await answer('Thank you.', 'Goodbye.');
}

async function expectAnswer(page) {
  await expect(page.getByText('Call 2 of 4')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Why it is here' })).toContainText(
    /It matches the query.*shoes, returned/,
  );
  await expect(page.getByRole('row', { name: /for 30 days.*awaiting review/ })).toBeVisible();
}

test('a developer who knows what the agent said sees what it was given, and why', async ({
  page,
  app,
  agent,
}) => {
  await refuseReturn(app, agent);
  const interactions = await openAndCount(page, app);

  await page.keyboard.press('Control+k');
  await page.keyboard.type(`too late ${agent.name}`);
  await page.getByRole('group', { name: 'Turns' }).getByRole('option').first().click();
  await page.getByRole('row', { name: /within 14 days/ }).click();

  await expectAnswer(page);
  await interactions.expectAtMost(4);
});

test('so does one who knows only the session, and the reason leads to its remedy', async ({
  page,
  app,
  agent,
}) => {
  await refuseReturn(app, agent);
  const interactions = await openAndCount(page, app);

  await page.getByRole('radio', { name: 'All spaces' }).click();
  await page.getByRole('row', { name: `chat of ${agent.name}` }).click();
  await page.locator('.recharts-rectangle[fill*=immediate]').nth(1).click();
  await expect(page.getByRole('region', { name: 'What came next' })).toContainText('it is too late');
  await page.getByRole('row', { name: /within 14 days/ }).click();

  await expectAnswer(page);
  await interactions.expectAtMost(4);

  await page.getByRole('row', { name: /for 30 days/ }).click();
  await page
    .getByRole('region', { name: 'Why it was left out' })
    .getByRole('link', { name: 'Review it' })
    .click();
  await expect(page.getByRole('region', { name: 'Proposal' })).toContainText('for 30 days');
  await page.getByRole('button', { name: 'Go back' }).click();
  await expect(page.getByRole('region', { name: 'Why it was left out' })).toBeVisible();
});
