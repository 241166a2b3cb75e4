// How much ordinary conversation the gate holds: npm run bench -- gate PATH_TO_LOCOMO
import { spawnApp } from '../e2e/support/runtime.ts';
import { readLocomo } from './locomo.ts';

const [path] = process.argv.slice(2);
if (!path) throw new Error('Give the path of locomo10.json.');

const WAYS = {
  'with session, date and speaker': ({ text, session, occurredAt, speaker }) => ({
    text,
    session,
    occurredAt,
    subjects: [speaker],
  }),
  'text alone': ({ text }) => ({ text }),
  'text alone, without "speaker:"': ({ text, speaker }) => ({ text: text.slice(speaker.length + 2) }),
};

const app = await spawnApp();
try {
  for (const [way, toMemory] of Object.entries(WAYS)) {
    const results = [];
    for (const { turns } of readLocomo(path)) {
      const agent = await app.agent();
      const memories = turns.map((turn) => ({ ...toMemory(turn), space: agent.space }));
      for (let start = 0; start < memories.length; start += 100) {
        const batch = { memories: memories.slice(start, start + 100) };
        results.push(...(await agent.post('/memories/batch', batch)).results);
      }
    }
    const held = results.filter(({ status }) => status !== 'active');
    console.log(`${way}: ${held.length} of ${results.length} turns held`);
    for (const { id } of held) {
      const { findings, text } = (await app.owner.get(`/review/${id}`)).proposal;
      console.log(`  ${findings.map(({ kind, label }) => `${kind} (${label})`)}: ${text.slice(0, 80)}`);
    }
  }
} finally {
  await app.close();
}
