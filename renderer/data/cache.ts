import { type Query, QueryCache, QueryClient } from '@tanstack/react-query';
import { MemdeskError } from '../../clients/typescript/client.ts';
import { createCell } from '../ui/cell.ts';
import { dropUndos } from '../ui/toasts.tsx';

export const purgesSeen = createCell(0);

const isGone = (error: unknown) => error instanceof MemdeskError && [403, 404, 410].includes(error.status);

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    // A failed refetch keeps the old data by default, which here could be text that was purged.
    onError(error, query) {
      if (isGone(error)) query.setState({ data: undefined });
    },
  }),
  defaultOptions: {
    // The runtime is on this machine and says when something changes, so nothing is polled or retried.
    queries: {
      networkMode: 'always',
      retry: false,
      refetchOnWindowFocus: false,
      staleTime: Number.POSITIVE_INFINITY,
      gcTime: 60_000,
    },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

const isLive = (query: Query) =>
  query.meta?.live !== false && !(isGone(query.state.error) && query.isActive());

/** Reads again what is on screen, and marks the rest as stale. */
export async function refresh(): Promise<void> {
  // A first read that is under way would be joined, not restarted, and may predate the change.
  await queryClient.cancelQueries({ predicate: isLive, type: 'active', fetchStatus: 'fetching' });
  await queryClient.invalidateQueries({ predicate: isLive });
}

/** As `refresh`, but lets reads that are under way finish, so that a stream of changes can't starve them. */
export async function refreshGently(): Promise<{ mayBeBehind: boolean }> {
  const mayBeBehind = queryClient.isFetching({ predicate: isLive }) > 0;
  await queryClient.invalidateQueries({ predicate: isLive }, { cancelRefetch: false });
  return { mayBeBehind };
}

/** After a purge nothing that was read before it may stay, whether it is live, paused or out of view. */
export async function dropPurgedText(): Promise<void> {
  purgesSeen.set(purgesSeen.get() + 1);
  dropUndos();
  const cache = queryClient.getQueryCache();
  await queryClient.cancelQueries();
  for (const query of cache.findAll({ type: 'inactive' })) {
    query.reset();
    if (query.getObserversCount() === 0) cache.remove(query);
  }
  await queryClient.refetchQueries({ type: 'active' });
  for (const query of cache.getAll()) {
    if (query.state.error) query.setState({ data: undefined });
  }
}
