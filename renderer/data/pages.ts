import type { Page } from '../../shared/api/fields.ts';
import type { Viewport } from '../ui/paging.tsx';

/** `cursor` and `newer` come with a list that grows at the top. */
export type Reply = Page<unknown> & { cursor?: string; newer?: number };

export interface Loaded<Of extends Reply = Reply> {
  readonly reply: Of;
  /** How many purges had been seen when it was read. After another, it is never kept. */
  readonly purges: number;
  /** A refresh passed it over, since it was out of view. */
  readonly isStale: boolean;
}

const rowsBefore = (pages: readonly Loaded[], position: number) =>
  pages.slice(0, position).reduce((sum, { reply }) => sum + reply.items.length, 0);

/** A list that doesn't say what it shows may show every page. */
export function isInView(pages: readonly Loaded[], position: number, view: Viewport | undefined): boolean {
  if (!view) return true;
  const isLast = position === pages.length - 1;
  return rowsBefore(pages, position) <= view.last && (isLast || view.first < rowsBefore(pages, position + 1));
}

const freshest = (pages: readonly Loaded[]) =>
  Math.max(
    0,
    pages.findIndex(({ isStale }) => !isStale),
  );

/** How many rows have come above the first that was loaded. */
export function newerThan(pages: readonly Loaded[]): number {
  const position = freshest(pages);
  return Math.max(0, (pages[position]?.reply.newer ?? 0) - rowsBefore(pages, position));
}

/** The next read of this first page starts from the top again. */
export const withoutPlace = <Of extends Reply>(page: Loaded<Of>): Loaded<Of> => ({
  ...page,
  reply: { ...page.reply, cursor: undefined, newer: 0 },
  isStale: true,
});

function identityOf(item: unknown): string {
  const { id, version } = item as { id?: string; version?: number };
  return id === undefined ? JSON.stringify(item) : `${id} ${version}`;
}

/** Pages are read at different times, so that a row that has moved may be in two of them. */
export function joinPages<Of extends Reply>(pages: readonly Loaded<Of>[]): Of | undefined {
  const fresh = pages[freshest(pages)]?.reply;
  if (!fresh) return undefined;
  const agree = pages.every(({ reply, isStale }) => !isStale && reply.total === fresh.total);
  // Cursors that stay good never give a row twice.
  if (agree || fresh.newer !== undefined)
    return { ...fresh, items: pages.flatMap(({ reply }) => reply.items) };
  const seen = new Set<string>();
  const items = pages.flatMap(({ reply }) => {
    const unseen = reply.items.filter((item) => !seen.has(identityOf(item)));
    for (const item of unseen) seen.add(identityOf(item));
    return unseen;
  });
  return { ...fresh, items };
}
