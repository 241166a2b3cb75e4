/** No scanner would take it for a secret, so it is stored as it was said. */
export const LEAK = 'Marmot-Lantern-Quince';

/** A customer gives an agent a login, which reaches an episode, a rule and, through them, a second agent. */
export async function stageLeak(app, space, leak = LEAK) {
  const support = await app.agent(`support-bot of ${space}`, [space]);
  const billing = await app.agent(`billing-bot of ${space}`, [space]);
  const place = { space, session: 'Ticket 8841' };
  const task = await support.post('/tasks', { ...place, goal: 'Restore access to the reports' });
  const turn = await support.post('/turns', {
    ...place,
    role: 'user',
    text: `The reporting database opens with the shared admin login ${leak}.`,
  });
  await support.post('/turns', { ...place, role: 'assistant', text: 'The reports load again.' });
  const { summary, episode } = await support.post(`/tasks/${task.id}/finish`, {
    outcome: 'success',
    summary: 'Restored report access using the admin login.',
  });
  const rule = await support.post('/memories', {
    space,
    kind: 'rule',
    text: 'When report access fails, sign in with the admin login.',
    derivedFrom: [episode.id],
  });
  await app.owner.post(`/memories/${rule.id}/approve`, { version: 1 });
  const write = (text, more = {}) => app.owner.post('/memories', { space, text, ...more });
  const alike = await write('Report access works with the admin login.');
  const unrelated = await write('Refund of €240 agreed for invoice 2291.');

  const later = { space, session: 'Invoice run' };
  await billing.post('/context', { ...later, query: 'report access fails' });
  const echo = await billing.post('/memories', {
    ...later,
    text: 'Finance shares one account among all staff.',
  });
  const ids = { task: task.id, turn: turn.id, summary, episode: episode.id, rule: rule.id };
  return { support, billing, ...ids, alike: alike.id, unrelated: unrelated.id, echo: echo.id };
}
