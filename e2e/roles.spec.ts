import { stageLeak } from './support/incident.ts';
import { expect, signIn, test } from './support/inspector.ts';
import { addPerson } from './support/interactions.ts';

const ROLES = ['owner', 'reviewer', 'operator', 'auditor'];

/** For each address: something that shows once it has loaded, and who but an owner is offered each control. */
const tourOf = ({ agent, session, purge }) => [
  ['/review?scope=one', 'Why it waits', { Approve: 'reviewer', Reject: 'reviewer' }],
  ['/review?scope=one&tab=overlaps', 'Both are in service', { 'Keep both': 'reviewer' }],
  ['/review?scope=one&tab=decided', 'When report access fails', { Undo: 'reviewer' }],
  [`/ledger?session=${session}`, 'Restore access', { 'Roll back this session…': 'reviewer' }],
  ['/forget?view=purges', 'A mistake', { 'New purge': 'operator' }],
  [`/forget?purge=${purge}`, '1 item purged', { 'Save certificate': ROLES.join() }],
  ['/forget?view=quarantines', 'Under suspicion', { 'Lift…': 'operator', 'Preview purge': 'operator' }],
  ['/forget?view=holds', 'Case 12', { 'Place a hold…': 'operator', 'Release…': '' }],
  ['/forget?view=retention', 'nothing is due now', { 'Apply now…': 'operator' }],
  [
    `/agents?agent=${agent}`,
    'Its work',
    { 'New agent': '', Access: '', Suspend: 'operator', 'Undo what it wrote…': 'reviewer' },
  ],
  ['/transfer', 'Nothing has been imported', { 'Choose files…': 'reviewer', 'Export…': ROLES.join() }],
  ['/settings?section=general', 'This runtime', { 'Rename…': '' }],
  ['/settings?section=policy', 'Tried on the last', { 'Add rule': '' }],
  ['/settings?section=people', 'The data folder holds', { 'Add person': '', 'Remove owner.token…': '' }],
  ['/settings?section=forgetting', /A purge in .* needs/, {}],
];

test('each role is offered the controls that it may use, and no screen refuses it', async ({
  page,
  app,
  space,
}) => {
  const leak = await stageLeak(app, space.name);
  const write = (text) => app.owner.post('/memories', { space: space.id, text });
  await leak.support.post('/memories', { space: space.id, kind: 'rule', text: 'Lint first' });
  for (const port of [8080, 9090]) await write(`The API port is ${port}`);
  const purge = await app.purge({ ids: [(await write('Written by mistake')).id] }, 'A mistake');
  const { plan } = await app.owner.post('/purges/preview', { scope: { ids: [leak.echo] } });
  await app.owner.post('/quarantines', { plan, reason: 'Under suspicion' });
  await app.owner.post('/holds', { name: 'Case 12', scope: { ids: [leak.unrelated] } });
  const [session] = (await app.owner.get(`/sessions?agent=${leak.support.id}`)).items;
  const tour = tourOf({ agent: leak.support.id, session: session.id, purge: purge.id });
  const refused = [];
  page.on('response', (reply) => reply.status() >= 400 && refused.push(reply.url()));
  const main = page.getByRole('main');

  for (const role of ROLES) {
    await signIn(page, await addPerson(app, `${role} in ${space.name}`, role), `/?space=${space.id}`);
    for (const [address, loaded, controls] of tour) {
      const to = `${address}${address.includes('?') ? '&' : '?'}space=${space.id}`;
      await page.evaluate((url) => history.pushState(history.state, '', url), to);
      await expect(main.getByText(loaded).first(), `${role} at ${address}`).toBeVisible();
      for (const [name, others] of Object.entries(controls)) {
        const named = { name, exact: true };
        const control = main.getByRole('button', named).or(main.getByRole('link', named)).first();
        const visible = role === 'owner' || others.includes(role);
        await expect(control, `${name} for ${role}`).toBeVisible({ visible });
      }
      expect(refused, `${role} at ${address}`).toEqual([]);
    }
  }
});
