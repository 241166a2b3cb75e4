// The data that the inspector is measured on. Every share is the same at every size.
import { Client } from '../../clients/typescript/client.ts';
import { writeMemories } from '../../shared/api/memories.ts';
import { decideRows } from '../../shared/api/review.ts';
import { queryOf, textOf } from '../speed/corpus.ts';
import { rateOf } from '../speed/measure.ts';
import { poster } from '../speed/poster.ts';

const BATCH = 1000;
const KINDS = ['fact', 'fact', 'note', 'fact', 'episode', 'preference', 'fact'];
const VOLUMES = ['billing', 'customers', 'deploys', 'hosts', 'meetings', 'releases', 'suppliers', 'tickets'];
const TOPICS = 50;
const TURNS_A_TASK = 50;
export const TURNS_A_CALL = 10;
const TURN_TEXTS = 5_000_000;

/** An agent's rule waits for review. One in twenty is such a rule, and a fifth of those get approved. */
const isRule = (n) => n % 20 === 7;
const isApproved = (n) => n % 100 === 7;

export function memoryOf(n) {
  const volume = VOLUMES[n % VOLUMES.length];
  return {
    // One in 200 repeats the one before it, for the lists of overlaps.
    text: textOf(n % 200 === 199 ? n - 1 : n),
    kind: isRule(n) ? 'rule' : KINDS[n % KINDS.length],
    path: n % 200 >= 180 ? undefined : `/${volume}/topic-${Math.floor(n / VOLUMES.length) % TOPICS}`,
  };
}

async function writeAll(app, agent, count) {
  const [asOwner, asAgent] = [app.ownerToken, agent.token].map(
    (token) => new Client({ url: app.url, token }),
  );
  for (let from = 0; from < count; from += BATCH) {
    const numbers = Array.from({ length: BATCH }, (_, offset) => from + offset);
    const rules = numbers.filter(isRule);
    const { results } = await asAgent.call(writeMemories, { memories: rules.map(memoryOf) });
    const approved = results.filter((_, at) => isApproved(rules[at]));
    await asOwner.call(decideRows, {
      decision: 'approve',
      rows: approved.map(({ id, version }) => ({ id, version })),
    });
    await asOwner.call(writeMemories, { memories: numbers.filter((n) => !isRule(n)).map(memoryOf) });
  }
}

async function recordSession(post, { memories, turns }) {
  const session = 'long';
  const root = await post('/tasks', { session, goal: 'Work through the open cases' });
  for (let first = 0; first < turns; first += TURNS_A_CALL) {
    if (first % TURNS_A_TASK === 0) {
      await post('/tasks', { session, parent: root.id, goal: `Settle group ${first / TURNS_A_TASK + 1}` });
    }
    const numbers = Array.from({ length: TURNS_A_CALL }, (_, offset) => first + offset);
    await rateOf(numbers, TURNS_A_CALL, (n) =>
      post('/turns', { session, role: n % 2 ? 'assistant' : 'user', text: textOf(TURN_TEXTS + n) }),
    );
    await post('/context', { session, query: queryOf(first, memories) });
  }
}

export async function fill(app, size) {
  const agent = await app.agent('planner', ['default']);
  await writeAll(app, agent, size.memories);
  await recordSession(poster(app, agent.token), size);
}
