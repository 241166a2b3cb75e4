// biome-ignore-all lint/a11y/useSemanticElements: virtual rows are placed absolutely, which table rows can't be
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active row
import { ArrowDown, ArrowUp } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { Rows, type RowsProps } from './rows.tsx';

/** `children` gives a row's content, which is laid out as a `row`. */
export function VirtualList<Item>({
  children,
  ...rows
}: RowsProps<Item> & { children: (item: Item) => ReactNode }) {
  return (
    <Rows
      {...rows}
      role="grid"
      rowProps={(item, index) => ({
        role: 'row',
        'aria-rowindex': index + 1,
        children: (
          <div role="gridcell" className="row grow">
            {children(item)}
          </div>
        ),
      })}
    />
  );
}

export interface Column<Item> {
  readonly title: string;
  /** Pixels. Columns without it share the rest. */
  readonly width?: number;
  readonly numeric?: boolean;
  readonly cell: (item: Item) => ReactNode;
  readonly sorted?: 'ascending' | 'descending';
  readonly onSort?: () => void;
}

const sizeOf = (width?: number): CSSProperties => ({ flex: width ? `0 1 ${width}px` : '1 1 120px' });

function HeaderCell<Item>({ column: { title, width, numeric, sorted, onSort } }: { column: Column<Item> }) {
  return (
    <div
      role="columnheader"
      aria-sort={sorted}
      className={`eyebrow truncate ${numeric ? 'numeric' : ''}`}
      style={sizeOf(width)}
    >
      {onSort ? (
        <button type="button" className="table-sort" onClick={onSort}>
          {title}
          {sorted === 'ascending' && <ArrowUp aria-hidden />}
          {sorted === 'descending' && <ArrowDown aria-hidden />}
        </button>
      ) : (
        title
      )}
    </div>
  );
}

export function VirtualTable<Item>({
  columns,
  ...rows
}: RowsProps<Item> & { columns: readonly Column<Item>[] }) {
  return (
    <Rows
      {...rows}
      role="grid"
      header={
        <div role="row" aria-rowindex={1} className="table-header">
          {columns.map((column) => (
            <HeaderCell key={column.title} column={column} />
          ))}
        </div>
      }
      rowProps={(item, index) => ({
        role: 'row',
        'aria-rowindex': index + 2,
        children: columns.map(({ title, width, numeric, cell }) => (
          <div
            key={title}
            role="gridcell"
            className={numeric ? 'truncate numeric' : 'truncate'}
            style={sizeOf(width)}
          >
            {cell(item)}
          </div>
        )),
      })}
    />
  );
}

type TableProps<Item> = Pick<RowsProps<Item>, 'label' | 'items' | 'keyOf'> & {
  columns: readonly Column<Item>[];
};

/** A plain table, as tall as its rows, for a short list inside a section. */
export function Table<Item>({ label, items, keyOf, columns }: TableProps<Item>) {
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, width, numeric }) => (
            <th key={title} scope="col" className={numeric ? 'eyebrow numeric' : 'eyebrow'} style={{ width }}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={keyOf(item)}>
            {columns.map(({ title, numeric, cell }) => (
              <td key={title} className={numeric ? 'numeric' : undefined}>
                {cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
