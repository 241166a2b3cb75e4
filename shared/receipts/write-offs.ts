import { z } from 'zod';
import { receiptType } from './receipt.ts';

/** The keys of these `receipts` are lost, and no longer fail a verification. It destroys nothing. */
export const keysWrittenOff = receiptType({
  type: 'keys.written-off',
  did: 'wrote off lost keys',
  data: z.object({ receipts: z.array(z.int()) }),
  body: { item: 'note', schema: z.object({ reason: z.string() }) },
});
