import { Layout } from './layout.ts';
import { Index } from './receipt-index.ts';
import { Tree } from './tree.ts';

/** What stays in RAM of every receipt. The tree and the index hold staged receipts too; the layout doesn't. */
export class History {
  readonly tree = new Tree();
  readonly index = new Index();
  readonly layout = new Layout();
}
