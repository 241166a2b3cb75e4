import type { StoreRequest } from '../../shared/store-protocol.ts';
import { type LedgerStore, StoreFailure } from '../ledger/store.ts';
import type { StoreHost } from './host.ts';
import { StoreLink } from './link.ts';

const PAGE_BYTES = 4 * 1024 * 1024;
const PAGE_ROWS = 512;

type Rows<Key> = (readonly [Key, Buffer])[];

/** Rows differ in size a millionfold, so each page's length is set by the rows before it. */
async function* paged<Key>(fetch: (after: Key | undefined, limit: number) => Promise<Rows<Key>>) {
  let after: Key | undefined;
  for (let limit = 16; ; ) {
    const rows = await fetch(after, limit);
    if (rows.length === 0) return;
    yield* rows;
    after = rows.at(-1)?.[0];
    const bytes = rows.reduce((sum, [, value]) => sum + value.length, 1);
    limit = Math.min(PAGE_ROWS, limit * 4, Math.ceil((rows.length * PAGE_BYTES) / bytes));
  }
}

/** The ledger's database: Dexie on IndexedDB, in the page that `host` shows. */
export async function openIndexedDb(host: StoreHost): Promise<LedgerStore> {
  const link = await StoreLink.open(host);

  async function ask<Key>(request: StoreRequest, values?: readonly Uint8Array[]): Promise<Rows<Key>> {
    const reply = await link.request(request, values);
    return reply.values.map((value, at) => [
      reply.message.keys?.[at] as Key,
      Buffer.from(value.buffer, value.byteOffset, value.length),
    ]);
  }

  return {
    async put(rows) {
      try {
        await ask(
          { op: 'putCommits', keys: rows.map(([first]) => first) },
          rows.map(([, bytes]) => bytes),
        );
      } catch (error) {
        // Chromium closes a database that it finds damaged, and only a new page gets it back.
        const lasting =
          error instanceof StoreFailure && !['QuotaExceededError', 'PageClosed'].includes(error.code);
        if (lasting) link.restart();
        throw error;
      }
    },
    get: (firsts) => ask({ op: 'getCommits', keys: [...firsts] }),
    from: (first) =>
      paged<number>((after = first - 1, limit) => ask({ op: 'commitsFrom', from: after + 1, limit })),
    last: async () => (await ask<number>({ op: 'lastCommit' }))[0],
    async reset() {
      await link.ready();
      await ask({ op: 'reset' });
    },
    async putCache(entries) {
      await ask(
        { op: 'putCache', keys: entries.map(([name]) => name) },
        entries.map(([, value]) => value),
      );
    },
    scanCache: (prefix) => paged<string>((after, limit) => ask({ op: 'cacheFrom', prefix, after, limit })),
    async deleteCache(prefix) {
      await ask({ op: 'deleteCache', prefix });
    },
    onRestart(listener) {
      link.onRestart = listener;
    },
    close: () => link.close(),
  };
}
