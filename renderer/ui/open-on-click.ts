import type { RowsProps } from './rows.tsx';

/** Props for a list whose rows lead elsewhere: a click or Enter opens one, and arrow keys only move. */
export const openOnClick = <Item>(
  open: (item: Item) => void,
): Pick<RowsProps<Item>, 'onSelect' | 'onOpen'> => ({
  onSelect: (item, how) => how.replace === undefined && open(item),
  onOpen: open,
});
