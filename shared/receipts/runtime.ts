import { z } from 'zod';
import { NoData, receiptType } from './receipt.ts';

/** Its `target` is the space or agent that the value is for, if it is not for all. */
export const settingChanged = receiptType({
  type: 'setting.changed',
  did: 'changed a setting',
  data: z.object({ key: z.string() }),
  body: { item: 'kept', schema: z.object({ value: z.unknown() }) },
});

/** The reply to a write with an `Idempotency-Key`. Its `sources` are what it wrote, so it goes with them. */
export const requestAnswered = receiptType({
  type: 'request.answered',
  did: 'sent an idempotency key',
  data: NoData,
  body: { item: 'note', schema: z.object({ key: z.string(), request: z.string(), reply: z.unknown() }) },
});
