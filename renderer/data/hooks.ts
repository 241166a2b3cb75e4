import { keepPreviousData, queryOptions, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useCallback } from 'react';
import { MemdeskError } from '../../clients/typescript/client.ts';
import { type InputOf, type Operation, type OutputOf, routeOf } from '../../shared/api/operation.ts';
import { limits } from '../../shared/limits.ts';
import { toast, toastError } from '../ui/toasts.tsx';
import { refresh } from './cache.ts';
import type { ItemOf, PagedOperation } from './paged.ts';
import { call } from './session.ts';

export interface ReadOptions {
  /** False for what is costly or paused: it is then read again only by `refetch`, and after a purge. */
  readonly live?: boolean;
  /** Shows the last result while that of a new input loads. */
  readonly keepPrevious?: boolean;
}

/** What is not kept current must not be shown again later as if it were. */
export const keptCurrent = (live: boolean) => ({ meta: { live }, ...(live ? {} : { gcTime: 0 }) });

/** For `useQueries` and `queryClient.fetchQuery`. */
export function operationQuery<O extends Operation>(
  operation: O,
  input: InputOf<O> | undefined,
  { live = true }: ReadOptions = {},
) {
  return queryOptions<OutputOf<O>>({
    queryKey: [routeOf(operation), input],
    queryFn: input === undefined ? skipToken : ({ signal }) => call(operation, input, { signal }),
    ...keptCurrent(live),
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

export const isCancelled = (error: unknown): boolean =>
  error instanceof MemdeskError && error.code === 'cancelled';

/** A cancel was asked for, and so is not shown as a fault. */
export const toastFailure = (error: unknown): void =>
  isCancelled(error) ? toast('Cancelled.', { tone: 'neutral' }) : toastError(error);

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
    onError(failure) {
      if (!quiet || isCancelled(failure)) toastFailure(failure);
    },
    onSettled: refresh,
  });
  const run = useCallback(
    (input: InputOf<O>): Promise<OutputOf<O> | undefined> =>
      mutateAsync(() => call(operation, input)).catch(() => undefined),
    [mutateAsync, operation],
  );
  return { run, isPending, error: isCancelled(error) ? null : error, reset };
}
