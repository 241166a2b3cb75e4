import { ChevronRight } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { Rows, type RowsProps } from './rows.tsx';

export interface TreeRow {
  /** 0 for a root. */
  readonly depth: number;
  /** Absent for a leaf. */
  readonly expanded?: boolean;
}

interface TreeProps<Item> extends RowsProps<Item> {
  onToggle: (item: Item, expanded: boolean) => void;
  children: (item: Item) => ReactNode;
}

/** In a deep tree the steps shrink, so that the deepest row still has room for its text. */
const indentOf = (depth: number, deepest: number) => `calc(12px + ${depth} * min(16px, 30% / ${deepest}))`;

/** `items` are the rows in view, in order, so that the caller can load children as they are opened. */
export function Tree<Item extends TreeRow>({ onToggle, children, ...rows }: TreeProps<Item>) {
  const deepest = rows.items.reduce((most, { depth }) => Math.max(most, depth), 1);

  function onSideKey(key: 'ArrowLeft' | 'ArrowRight', index: number): number | undefined {
    const item = rows.items[index];
    if (!item) return undefined;
    const opens = key === 'ArrowRight';
    if (item.expanded === !opens) {
      onToggle(item, opens);
      return undefined;
    }
    if (opens) return item.expanded ? index + 1 : undefined;
    return rows.items.findLastIndex((other, at) => at < index && other.depth < item.depth);
  }

  const toggle = (item: Item) => (event: MouseEvent) => {
    if (item.expanded === undefined) return;
    event.stopPropagation();
    onToggle(item, !item.expanded);
  };

  return (
    <Rows
      {...rows}
      role="tree"
      onSideKey={onSideKey}
      rowProps={(item) => ({
        role: 'treeitem',
        'aria-level': item.depth + 1,
        'aria-expanded': item.expanded,
        style: { paddingLeft: indentOf(item.depth, deepest) },
        children: (
          <>
            <span className="tree-toggle" aria-hidden onClick={toggle(item)}>
              {item.expanded !== undefined && <ChevronRight />}
            </span>
            {children(item)}
          </>
        ),
      })}
    />
  );
}
