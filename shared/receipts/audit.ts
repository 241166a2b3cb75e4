import { z } from 'zod';
import { receiptType } from './receipt.ts';

/** `served` lists the items whose text went into the file. */
export const auditExported = receiptType({
  type: 'export.audit',
  did: 'exported receipts',
  creates: 'export',
  data: z.object({
    format: z.enum(['bundle', 'csv', 'report']),
    receipts: z.int(),
    content: z.boolean(),
    filter: z.record(z.string(), z.unknown()),
  }),
});

/** Later bundles prove that they extend the ledger as it was at each of these. */
export const checkpointSaved = receiptType({
  type: 'checkpoint.saved',
  did: 'saved the key and a checkpoint',
  data: z.object({ size: z.int() }),
});
