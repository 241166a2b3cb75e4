import {
  keepPreviousData,
  queryOptions,
  skipToken,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useCallback, useMemo } from 'react';
import type { z } from 'zod';
import type { Page } from '../../shared/api/fields.ts';
import { type InputOf, type Operation, type OutputOf, routeOf } from '../../shared/api/operation.ts';
import { limits } from '../../shared/limits.ts';
import { toastError } from '../ui/toasts.tsx';
import { refresh } from './cache.ts';
import { call } from './session.ts';

interface ReadOptions {
  /** False for what is costly or paused: it is then read again only by `refetch`, and after a purge. */
  readonly live?: boolean;
  /** Shows the last result while that of a new input loads. */
  readonly keepPrevious?: boolean;
}

type PagedOperation = Operation<z.ZodObject, z.ZodType<Page<unknown>>>;
type ItemOf<O extends PagedOperation> = OutputOf<O>['items'][number];

/** For `useQueries` and `queryClient.fetchQuery`. */
export function operationQuery<O extends Operation>(
  operation: O,
  input: InputOf<O> | undefined,
  { live = true }: ReadOptions = {},
) {
  return queryOptions<OutputOf<O>>({
    queryKey: [routeOf(operation), input],
    queryFn: input === undefined ? skipToken : ({ signal }) => call(operation, input, { signal }),
    meta: { live },
    // What is not kept current must not be shown again later as if it were.
    ...(live ? {} : { gcTime: 0 }),
  });
}

/** Reads, and keeps the result current. While `input` is undefined, nothing is read. */
export function useOperation<O extends Operation>(
  operation: O,
  input: InputOf<O> | undefined,
  options: ReadOptions = {},
) {
  return useQuery({
    ...operationQuery(operation, input, options),
    placeholderData: options.keepPrevious && input !== undefined ? keepPreviousData : undefined,
  });
}

/** `data` is the first page's reply, with the `items` of all the pages that `loadMore` has read. */
export function usePaged<O extends PagedOperation>(
  operation: O,
  input: InputOf<O> | undefined,
  { live = true, keepPrevious = true }: ReadOptions = {},
) {
  const query = useInfiniteQuery({
    queryKey: [routeOf(operation), input, 'paged'],
    queryFn:
      input === undefined
        ? skipToken
        : ({ signal, pageParam }): Promise<OutputOf<O>> =>
            call(operation, { ...input, cursor: pageParam }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: OutputOf<O>) => page.next,
    placeholderData: keepPrevious && input !== undefined ? keepPreviousData : undefined,
    meta: { live },
    ...(live ? {} : { gcTime: 0 }),
  });
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  const pages = query.data?.pages;
  const data = useMemo(
    () => pages?.[0] && ({ ...pages[0], items: joinPages(pages) } as OutputOf<O>),
    [pages],
  );
  const loadMore = useCallback(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  const items: ItemOf<O>[] = data?.items ?? NO_ITEMS;
  const { error, refetch, isPlaceholderData } = query;
  return {
    data,
    items,
    total: data?.total,
    hasMore: hasNextPage,
    loadMore,
    error,
    refetch,
    isFetching,
    isPlaceholderData,
  };
}

const NO_ITEMS: never[] = [];

/** A write between two reads shifts the rows, so that a page can repeat the end of the one before. */
function joinPages(pages: readonly Page<unknown>[]): unknown[] {
  return pages.flatMap((page, index) => {
    const before = pages[index - 1];
    if (!before || before.total === page.total) return page.items;
    const seen = new Set(before.items.map((item) => JSON.stringify(item)));
    return page.items.filter((item) => !seen.has(JSON.stringify(item)));
  });
}

/** Every page at once, for lists that people make by hand and so stay short: spaces, agents. */
export async function readAll<O extends PagedOperation>(
  operation: O,
  input: InputOf<O>,
  signal?: AbortSignal,
): Promise<ItemOf<O>[]> {
  const items: ItemOf<O>[] = [];
  let cursor: string | undefined;
  do {
    const page = await call(operation, { ...input, limit: limits.pageSize, cursor }, { signal });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor !== undefined);
  return items;
}

export function useAll<O extends PagedOperation>(operation: O, input: InputOf<O>) {
  return useQuery({
    queryKey: [routeOf(operation), input, 'all'],
    queryFn: ({ signal }) => readAll(operation, input, signal),
  });
}

/**
 * `run` resolves once the change is recorded and the screen shows it: to the reply, or to undefined if it
 * failed. A failure is shown in a toast, unless the caller is `quiet` and shows `error` itself.
 */
export function useAction<O extends Operation>(operation: O, { quiet = false } = {}) {
  const { mutateAsync, isPending, error, reset } = useMutation<
    OutputOf<O>,
    Error,
    () => Promise<OutputOf<O>>
  >({
    // `run` brings its own operation, since an undo may call it after a later render has changed that.
    mutationFn: (send) => send(),
    onError: quiet ? undefined : toastError,
    onSettled: refresh,
  });
  const run = useCallback(
    (input: InputOf<O>): Promise<OutputOf<O> | undefined> =>
      mutateAsync(() => call(operation, input)).catch(() => undefined),
    [mutateAsync, operation],
  );
  return { run, isPending, error, reset };
}
