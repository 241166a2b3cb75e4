import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { How } from '../navigation/index.ts';

export interface Selectable<Item> {
  items: readonly Item[];
  keyOf: (item: Item) => string | number;
  selectedKey?: string | number;
  /** By a click or an arrow key. Pass `how` on to the route, so that arrow keys don't fill the history. */
  onSelect?: (item: Item, how: How) => void;
  /** By Enter or a double click. */
  onOpen?: (item: Item) => void;
  /** A heading is shaded and can't be selected. */
  isHeading?: (item: Item) => boolean;
}

/** Returns the row to move to, if any. */
export type OnSideKey = (key: 'ArrowLeft' | 'ArrowRight', index: number) => number | undefined;

const PAGE_ROWS = 15;
const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: PAGE_ROWS,
  PageUp: -PAGE_ROWS,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** The cursor runs ahead of `selectedKey`, which arrives by way of the route. It is -1 when on no row. */
export function useRowCursor<Item>(rows: Selectable<Item>, onSideKey?: OnSideKey) {
  const { items, keyOf, selectedKey, onSelect, onOpen, isHeading } = rows;
  const [cursorKey, setCursorKey] = useState(selectedKey);
  useEffect(() => setCursorKey(selectedKey), [selectedKey]);
  const cursor = cursorKey === undefined ? -1 : items.findIndex((item) => keyOf(item) === cursorKey);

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
    else if ((key === 'ArrowLeft' || key === 'ArrowRight') && onSideKey) {
      select(onSideKey(key, cursor) ?? -1, { replace: true });
    } else return;
    event.preventDefault();
  }

  return { cursor, cursorKey, select, onKeyDown };
}
