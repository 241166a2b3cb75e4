import { z } from 'zod';
import { NoData, receiptType } from './receipt.ts';

export const FingerprintSet = z.object({
  /** Of whole texts. */
  texts: z.array(z.string()),
  /** Of the text that was searched for, which is also recognised inside a longer one. */
  phrase: z.object({ hash: z.string(), length: z.int() }).optional(),
});
export type FingerprintSet = z.infer<typeof FingerprintSet>;

/** Keyed hashes of what a purge (its `target`) destroyed in one space. */
export const fingerprintsKept = receiptType({
  type: 'fingerprints.kept',
  did: 'kept fingerprints of purged text',
  data: NoData,
  body: { item: 'kept', schema: FingerprintSet },
});
