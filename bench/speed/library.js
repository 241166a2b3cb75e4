// A peer that is a library, in a process of its own: node library.js NAME FOLDER
// It is plain JavaScript, so that no loader adds to its start or its memory. It times its own calls, so that
// the messages to it cost it nothing.
import { join } from 'node:path';
import { standInVector, WIDTH } from './stand-in.js';

const [name, folder] = process.argv.slice(2);

async function mem0() {
  const { Memory } = await import('mem0ai/oss');
  const embedQuery = async (text) => standInVector(text);
  const embedDocuments = (texts) => Promise.all(texts.map(embedQuery));
  const memory = new Memory({
    embedder: { provider: 'langchain', config: { model: { embedQuery, embedDocuments } } },
    vectorStore: { provider: 'memory', config: { dimension: WIDTH, dbPath: join(folder, 'vectors.db') } },
    historyStore: { provider: 'sqlite', config: { historyDbPath: join(folder, 'history.db') } },
    // With `infer: false` it is never asked. If it were, nothing would leave the process.
    llm: {
      provider: 'langchain',
      config: { model: { invoke: () => Promise.reject(new Error('No model.')) } },
    },
  });
  const write = (messages) => memory.add(messages, { userId: 'bench', infer: false });
  return {
    write,
    recall: async (query) =>
      (await memory.search(query, { topK: 10, filters: { user_id: 'bench' } })).results,
    /** Its own `add`, inside one SQLite transaction: the same rows, without two syncs for each. */
    async load(texts) {
      await memory._ensureInitialized();
      const databases = [memory.vectorStore.db, memory.db.db];
      for (const database of databases) database.exec('BEGIN');
      await write(texts.map((content) => ({ role: 'user', content })));
      for (const database of databases) database.exec('COMMIT');
    },
  };
}

async function minisearch() {
  const { default: MiniSearch } = await import('minisearch');
  const index = new MiniSearch({ fields: ['text'] });
  return {
    load: (texts) => texts.forEach((text) => void index.add({ id: index.documentCount, text })),
    recall: (query) => index.search(query).slice(0, 10),
  };
}

const peer = await { mem0, minisearch }[name]();

async function timeEach(texts, work) {
  const times = [];
  for (const text of texts) {
    const start = performance.now();
    const result = await work(text);
    times.push(performance.now() - start);
    if (result.length === 0) throw new Error(`${name} found nothing for words that it holds.`);
  }
  return times;
}

const steps = {
  load: (texts) => peer.load(texts),
  recall: (queries) => timeEach(queries, peer.recall),
  write: (texts) => timeEach(texts, peer.write),
  async writeTogether(texts, width) {
    const [left, start] = [texts.values(), performance.now()];
    await Promise.all(Array.from({ length: width }, () => timeEach(left, peer.write)));
    return (1000 * texts.length) / (performance.now() - start);
  },
};

process.on('message', async ({ step, texts, width }) => {
  process.send({ result: await steps[step](texts, width) });
});
process.send({});
