// npm run bench -- purge [MEMORIES] [TURNS] [PURGED]
import { spawnApp } from '../e2e/support/runtime.ts';

const [MEMORIES = 100_000, TURNS = 10_000, PURGED = 10_000] = process.argv.slice(2).map(Number);
const BATCH = 1000;
const WRITERS = 20;

const app = await spawnApp({ args: ['--embeddings', 'off'] });
const { owner } = app;

/** Times `work`, and the slowest of the recalls that an agent makes meanwhile. */
async function timed(agent, work) {
  let isDone = false;
  let slowest = 0;
  async function recall() {
    while (!isDone) {
      const asked = performance.now();
      await agent.post('/recall', { space: agent.space, query: 'order 12' });
      slowest = Math.max(slowest, performance.now() - asked);
    }
  }
  const recalling = recall();
  const started = performance.now();
  const result = await work();
  const ms = Math.round(performance.now() - started);
  isDone = true;
  await recalling;
  return { result, figures: { ms, slowestRecallMs: Math.round(slowest) } };
}

try {
  const agent = await app.agent('bench', ['bench']);
  const { space } = agent;
  const every = Math.floor(MEMORIES / PURGED);
  for (let first = 0; first < MEMORIES; first += BATCH) {
    const memories = Array.from({ length: Math.min(BATCH, MEMORIES - first) }, (_, offset) => {
      const n = first + offset;
      return {
        space,
        text: `Order ${n} went out by ${n % every === 0 ? 'zeppelin' : 'rail'} to customer ${n % 997}.`,
      };
    });
    await owner.post('/memories/batch', { memories });
  }
  const text = 'The customer asked where the parcel was, and the agent looked it up. '.repeat(4);
  await Promise.all(
    Array.from({ length: WRITERS }, async (_, writer) => {
      for (let turn = writer; turn < TURNS; turn += WRITERS) {
        await agent.post('/turns', { space, session: `run ${turn % 200}`, role: 'user', text });
      }
    }),
  );
  await agent.post('/recall', { space, query: 'order' });

  const preview = await timed(agent, () => owner.post('/purges/preview', { scope: { text: 'zeppelin' } }));
  const purge = await timed(agent, () =>
    owner.post('/purges', { plan: preview.result.plan, reason: 'A benchmark' }),
  );
  const certificateBytes = JSON.stringify(purge.result.certificate).length;
  const sizes = { memories: MEMORIES, turns: TURNS, purged: purge.result.count };
  console.log(
    JSON.stringify({ ...sizes, preview: preview.figures, purge: purge.figures, certificateBytes }, null, 2),
  );
} finally {
  await app.close();
}
