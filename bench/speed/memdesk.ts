// memdesk as an agent meets it: the built runtime in its own process, over HTTP, with the default policy.
import { spawnApp } from '../../e2e/support/runtime.ts';
import { textOf } from './corpus.ts';
import { rateOf, requireHits, residentOf, timeEach } from './measure.ts';
import { poster } from './poster.ts';

const BUDGET = 8000;
const SESSION_TURNS = 60;

export async function startMemdesk(dataDir) {
  const app = await spawnApp({ dataDir });
  const { token } = await app.agent('bench', ['default']);
  const post = poster(app, token);
  const { tool } = await app.mcp(token);
  const session = 'bench';
  const contextSizes = [];

  async function write(text) {
    const { status } = await post('/memories', { text });
    if (status !== 'active') throw new Error(`A write came back ${status}.`);
  }
  const recall = async (query) => requireHits((await post('/recall', { query, limit: 10 })).items, 'memdesk');
  async function recallOverMcp(query) {
    requireHits((await tool('recall', { query, limit: 10 })).items, 'memdesk');
  }
  async function context(query) {
    contextSizes.push((await post('/context', { query, session, budget: BUDGET })).tokens);
  }

  return {
    app,
    post,
    contextSizes,
    load: (texts) => app.owner.post('/memories/batch', { memories: texts.map((text) => ({ text })) }),
    /** A pin, a task and more turns than a context can hold. */
    async openSession() {
      await app.owner.post('/memories', {
        kind: 'constraint',
        text: 'Never deploy without a change ticket.',
      });
      await post('/tasks', { session, goal: 'Work through the open cases' });
      for (let n = 0; n < SESSION_TURNS; n++) {
        const text = [0, 1, 2].map((part) => textOf(5_000_000 + 3 * n + part)).join(' ');
        await post('/turns', { session, role: n % 2 ? 'assistant' : 'user', text });
      }
    },
    recall: (queries) => timeEach(queries, recall),
    recallOverMcp: (queries) => timeEach(queries, recallOverMcp),
    context: (queries) => timeEach(queries, context),
    write: (texts) => timeEach(texts, write),
    writeTogether: (texts, width) => rateOf(texts, width, write),
    resident: () => residentOf(app.running.pid),
    stop: () => app.close(),
  };
}
