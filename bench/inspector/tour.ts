// One visit to the inspector. Each step names its input, and what the page must show for it to be done.

import { textOf } from '../speed/corpus.ts';
import { TURNS_A_CALL } from './fill.ts';

const ROW = '.rows-item';

const rowsOf = (list) => `[aria-label="${list}"] ${ROW}`;
const heading = (text) => ({ at: 'main h1', text });
const everyRow = (list, text) => ({ at: rowsOf(list), text, all: true });
const pane = (label, text) => ({ at: `main [aria-label="${label}"]`, text });
/** Its number and next few words, which find that memory alone at either size. */
const phraseOf = (n) => textOf(n).split(' ').slice(1, 6).join(' ');
const caseIn = (text) => /Case \d+:/.exec(text)[0];

/** What shows that each screen has opened, beside its title. */
const SCREENS = {
  Overview: [{ at: rowsOf('Sessions') }, { at: 'main .recharts-rectangle' }],
  Review: [{ at: rowsOf('Proposals') }, pane('Proposal', 'Case 27:')],
  Context: [
    { at: rowsOf('Context tree'), text: 'Case 500' },
    { at: rowsOf('What the agent was given') },
    { at: 'main .recharts-rectangle' },
  ],
  Memories: [{ at: rowsOf('Memories') }, { at: rowsOf('Paths'), text: 'billing' }],
  Procedures: [{ at: 'main [role=tab]', text: 'Volumes8' }],
  Ledger: [{ at: rowsOf('Receipts') }],
  Forget: [{ at: 'main input' }],
  Agents: [{ at: rowsOf('Agents'), text: 'planner' }],
  'Import and export': [{ at: 'main button' }],
  Settings: [{ at: 'main h2' }],
};

async function open(visit, title) {
  const link = visit.page.locator('nav[aria-label=Screens] a', { hasText: title });
  await visit.click(`Open ${title}`, link, [heading(title), ...SCREENS[title]]);
  await visit.weigh(`Open ${title}`);
}

async function overview(visit) {
  await open(visit, 'Overview');
  for (const list of ['Use per memory', 'Clean-up']) {
    const tab = visit.page.locator('main [role=tab]', { hasText: list });
    await visit.click(`Open ${list}`, tab, [{ at: rowsOf(list) }]);
    await visit.weigh(`Open ${list}`);
  }
}

async function review(visit) {
  await open(visit, 'Review');
  const row = visit.page.locator(rowsOf('Proposals')).nth(5);
  await visit.click('Select a proposal', row, (text) => [pane('Proposal', caseIn(text))]);
}

async function context(visit, { turns }) {
  const { page } = visit;
  await open(visit, 'Context');
  const turn = page.locator(rowsOf('Context tree'), { hasText: 'Case 500' }).first();
  const lastCall = turns / TURNS_A_CALL;
  const callBeforeIt = { at: 'main', text: `Call ${lastCall - 1} of` };
  await visit.click('Select a turn', turn, (text) => [pane('Turn', caseIn(text)), callBeforeIt]);
  const previous = page.locator('[aria-label="Previous call"]');
  await visit.click('Select a call', previous, [pane('Call', `Call ${lastCall - 2} `)]);
  const tier = page.locator('main button[aria-pressed]', { hasText: 'Immediate' });
  const headings = `${rowsOf('What the agent was given')}[data-heading]`;
  await visit.click('Filter a call by tier', tier, [{ at: headings, text: 'mmediate', all: true }]);
}

async function memories(visit) {
  const { page } = visit;
  await open(visit, 'Memories');
  const row = page.locator(rowsOf('Memories')).nth(5);
  await visit.click('Select a memory', row, (text) => [
    pane('Memory', caseIn(text)),
    pane('Memory', 'Written by'),
  ]);
  await page.keyboard.press('Escape');
  const folder = (text) => page.locator(rowsOf('Paths'), { hasText: text });
  await visit.click('Filter memories by folder', folder('hosts'), [everyRow('Memories', '/hosts/')]);
  await folder('All memories').click();
  await visit.choose('Filter memories by kind', 'Kind', 'Episode', [everyRow('Memories', 'episode')]);
  await visit.choose(undefined, 'Kind', 'Any kind', [{ at: rowsOf('Memories'), text: 'fact' }]);
  const search = page.locator('main input[type=search]');
  await visit.type('Filter memories by a phrase', search, phraseOf(512), [everyRow('Memories', 'Case 512:')]);
  await visit.type('Filter memories by a common word', search, 'invoice', [everyRow('Memories', 'invoice')]);
  await search.clear();
  await visit.choose('Filter memories by status', 'Status', 'Awaiting review', [
    everyRow('Memories', 'awaiting review'),
  ]);
}

async function ledger(visit) {
  await open(visit, 'Ledger');
  await visit.choose('Filter receipts by actor', 'Who', 'owner', [everyRow('Receipts', 'owner')]);
  await visit.choose('Filter receipts by type', 'What', 'Approved', [everyRow('Receipts', 'approved')]);
  const row = visit.page.locator(rowsOf('Receipts')).nth(5);
  await visit.click('Select a receipt', row, (text) => [pane('Receipt details', caseIn(text))]);
}

async function palette(visit) {
  await visit.page.keyboard.press('ControlOrMeta+k');
  const field = visit.page.locator('[role=dialog] [role=combobox]');
  await visit.type('Search in the palette', field, phraseOf(768), [
    { at: '[role=option]', text: 'Case 768:' },
  ]);
}

export async function tour(visit, size) {
  await visit.load(undefined, '/settings', [heading('Settings'), ...SCREENS.Settings]);
  for (const part of [overview, review, context, memories, ledger]) await part(visit, size);
  for (const title of ['Procedures', 'Forget', 'Agents', 'Import and export', 'Settings'])
    await open(visit, title);
  await palette(visit);
  await visit.load('Load the app', '/', [heading('Overview'), ...SCREENS.Overview]);
}
