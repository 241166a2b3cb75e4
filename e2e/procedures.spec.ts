import { expect, expectAccessible, test } from './support/inspector.ts';
import { startToolServer } from './support/tool-server.ts';

test('a person registers a server, allows an agent, reviews its procedure, runs it and reads the trace', async ({
  page,
  open,
  agent,
}) => {
  const upstream = await startToolServer();
  const button = (name) => page.getByRole('button', { name, exact: true });
  try {
    await open('/procedures?tab=tools&dialog=new');
    await page.getByLabel('Name', { exact: true }).fill('ops');
    await page.getByText('An address (HTTP)').click();
    await page.getByLabel('URL').fill(upstream.url);
    await button('Register').click();
    await expect(page.getByRole('row', { name: /ops\.deploy/ })).toBeVisible();
    await button('0 tools').click();
    await page.getByLabel('ops.find_service').check();
    await button('Save').click();
    await expect(button('1 tool')).toBeVisible();

    const code =
      '// look_up(name: string): Find a service\n// Tools: ops.find_service\nexport default (args, call) => call("ops.find_service", args);';
    const { id } = await agent.post('/procedures', { space: agent.space, code });
    await page.getByRole('tab', { name: /Procedures/ }).click();
    await page
      .getByRole('region', { name: 'Procedure', exact: true })
      .getByRole('link', { name: 'Review' })
      .click();
    await expect(
      page
        .getByRole('region', { name: 'Proposal' })
        .getByRole('listitem')
        .filter({ hasText: 'ops.find_service' }),
    ).toContainText('reads only');
    await page
      .getByRole('button', { name: /^Approve/ })
      .first()
      .click();
    await expect.poll(async () => (await agent.send('GET', `/memories/${id}`)).status).toBe(200);

    await page.goBack();
    await button('Run…').click();
    await page.getByLabel('Parameters').fill('{"name": "search"}');
    await button('Run').click();
    await expect(page.getByRole('region', { name: /Trace of/ })).toContainText('acme/search-service');
    await button('Pull').click();
    await expect(page.getByRole('row', { name: /look_up/ })).toContainText('pulled');
    await expectAccessible(page);
  } finally {
    await upstream.close();
  }
});
