import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowUp } from 'lucide-react';
import {
  type HTMLAttributes,
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from 'react';
import type { How } from '../navigation/index.ts';
import { Button } from './button.tsx';
import { formatNumber } from './format.ts';
import styles from './rows.module.css';

/** The rows that are drawn, by position. */
export interface Viewport {
  readonly first: number;
  readonly last: number;
  /** The person is at some row, by pointer, selection or scrolling, so new rows must not push it away. */
  readonly isHeld: boolean;
}

/** What `usePaged` gives. */
export interface Paging {
  /** Rows that have come above those shown. */
  readonly newer: number;
  loadMore(): void;
  onViewport(viewport: Viewport | undefined): void;
  showNewer(): void;
}

/** What the list, the table and the tree have in common. Each takes the room that its parent leaves. */
export interface RowsProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf: (item: Item) => string | number;
  selectedKey?: string | number;
  /** By a click or an arrow key. Pass `how` on to the route, so that arrow keys don't fill the history. */
  onSelect?: (item: Item, how: How) => void;
  /** By Enter or a double click. */
  onOpen?: (item: Item) => void;
  /** For rows that are the `items` of `usePaged`, one for one. */
  paging?: Paging;
  /** For other rows: called as the last ones come into view. */
  onEndReached?: () => void;
  /** A heading is shaded and can't be selected. */
  isHeading?: (item: Item) => boolean;
  /** The view goes back to the top when this changes: pass something that stands for the filters. */
  scrollResetKey?: string;
  /** A first guess; rows are measured. */
  rowHeight?: number;
}

interface Layout<Item> {
  role: 'grid' | 'tree';
  header?: ReactNode;
  rowProps: (item: Item, index: number) => HTMLAttributes<HTMLDivElement>;
  /** Returns the row to move to, if any. */
  onSideKey?: (key: 'ArrowLeft' | 'ArrowRight', index: number) => number | undefined;
}

const ROW_HEIGHT = 29;
const PAGE_ROWS = 15;
const LOAD_AHEAD = 20;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

function useViewport(paging: Paging | undefined, { first, last, isHeld }: Viewport): void {
  const report = useEffectEvent((viewport?: Viewport) => paging?.onViewport(viewport));
  useEffect(() => report({ first, last, isHeld }), [first, last, isHeld]);
  useEffect(() => () => report(undefined), []);
}

/** The focus stays on the container, because a row that scrolls out of view leaves the page. */
export function Rows<Item>(props: RowsProps<Item> & Layout<Item>) {
  const { items, keyOf, selectedKey, onSelect, onOpen, paging, isHeading, header } = props;
  const onEndReached = props.onEndReached ?? paging?.loadMore;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const headerHeight = header ? ROW_HEIGHT : 0;
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => props.rowHeight ?? ROW_HEIGHT,
    overscan: 8,
    scrollMargin: headerHeight,
    scrollPaddingStart: headerHeight,
    useFlushSync: false,
  });
  const shown = virtualizer.getVirtualItems();

  const { scrollResetKey } = props;
  useEffect(() => {
    if (scrollResetKey !== undefined) scroller.current?.scrollTo({ top: 0 });
  }, [scrollResetKey]);

  // The cursor runs ahead of `selectedKey`, which arrives by way of the route.
  const [cursorKey, setCursorKey] = useState(selectedKey);
  useEffect(() => setCursorKey(selectedKey), [selectedKey]);
  const cursor = cursorKey === undefined ? -1 : items.findIndex((item) => keyOf(item) === cursorKey);

  // Only a new selection scrolls; rows that arrive above it must not pull the view along.
  const revealed = useRef<typeof cursorKey>(undefined);
  useEffect(() => {
    if (cursor < 0 || revealed.current === cursorKey) return;
    revealed.current = cursorKey;
    virtualizer.scrollToIndex(cursor);
  }, [cursor, cursorKey, virtualizer]);

  const lastShown = shown.at(-1)?.index;
  useEffect(() => {
    if (lastShown !== undefined && lastShown >= items.length - LOAD_AHEAD) onEndReached?.();
  }, [lastShown, items.length, onEndReached]);

  const [isPointedAt, setPointedAt] = useState(false);
  const isHeld = isPointedAt || cursor >= 0 || (virtualizer.scrollOffset ?? 0) > 0;
  useViewport(paging, { first: shown[0]?.index ?? 0, last: lastShown ?? 0, isHeld });

  // When the selected row leaves the list, the arrow keys go on from where it was.
  const left = useRef({ key: cursorKey, index: cursor });
  useEffect(() => {
    if (cursor >= 0) left.current = { key: cursorKey, index: cursor };
  }, [cursor, cursorKey]);

  function select(index: number, how: How) {
    const item = items[index];
    if (item === undefined || isHeading?.(item)) return;
    setCursorKey(keyOf(item));
    onSelect?.(item, how);
  }

  function stepFromCursor(step: number): number {
    const isGone = cursor < 0 && cursorKey !== undefined && left.current.key === cursorKey;
    const from = isGone ? left.current.index - (step > 0 ? 1 : 0) : cursor;
    const target = Math.max(0, Math.min(items.length - 1, from + step));
    const isRow = (item: Item) => !isHeading?.(item);
    const after = items.findIndex((item, index) => index >= target && isRow(item));
    const before = items.findLastIndex((item, index) => index <= target && isRow(item));
    if (step > 0) return after >= 0 ? after : before;
    return before >= 0 ? before : after;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || event.altKey || event.ctrlKey || event.metaKey) return;
    const { key } = event;
    const step = STEPS[key];
    const current = items[cursor];
    if (step !== undefined) select(stepFromCursor(step), { replace: cursor >= 0 });
    else if (current === undefined) return;
    else if (key === 'Enter' && onOpen) onOpen(current);
    else if ((key === 'ArrowLeft' || key === 'ArrowRight') && props.onSideKey) {
      select(props.onSideKey(key, cursor) ?? -1, { replace: true });
    } else return;
    event.preventDefault();
  }

  const container: HTMLAttributes<HTMLDivElement> = {
    role: props.role,
    tabIndex: 0,
    onKeyDown,
    'aria-label': props.label,
    'aria-rowcount': props.role === 'grid' ? items.length + (header ? 1 : 0) : undefined,
    'aria-activedescendant': shown.some(({ index }) => index === cursor) ? `${id}-${cursor}` : undefined,
  };
  function showNewer() {
    scroller.current?.scrollTo({ top: 0 });
    scroller.current?.focus();
    paging?.showNewer();
  }

  const rows = (
    <div ref={scroller} className="scroll rows" {...container}>
      {header}
      <div
        style={{ position: 'relative', height: virtualizer.getTotalSize() }}
        onPointerEnter={() => setPointedAt(true)}
        onPointerLeave={() => setPointedAt(false)}
      >
        {shown.map(({ index, start }) => {
          const item = items[index];
          if (item === undefined) return null;
          const { style, ...own } = props.rowProps(item, index);
          const row: HTMLAttributes<HTMLDivElement> = {
            ...own,
            style: { ...style, transform: `translateY(${start - headerHeight}px)` },
            'aria-selected': selectedKey !== undefined && keyOf(item) === selectedKey,
            onClick: () => select(index, {}),
            onDoubleClick: () => isHeading?.(item) || onOpen?.(item),
          };
          return (
            <div
              key={keyOf(item)}
              ref={virtualizer.measureElement}
              id={`${id}-${index}`}
              className="rows-item"
              data-index={index}
              data-cursor={index === cursor || undefined}
              data-heading={isHeading?.(item) || undefined}
              {...row}
            />
          );
        })}
      </div>
    </div>
  );
  if (!paging) return rows;
  return (
    <div className={`fill ${styles.paged}`}>
      {paging.newer > 0 && (
        <div className={styles.newer} data-has-header={header ? true : undefined}>
          <Button small variant="primary" icon={ArrowUp} onPress={showNewer}>
            Show {formatNumber(paging.newer)} newer
          </Button>
        </div>
      )}
      {rows}
    </div>
  );
}
