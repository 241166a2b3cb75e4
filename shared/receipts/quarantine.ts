import { z } from 'zod';
import { receiptType } from './receipt.ts';

const reason = { item: 'note', schema: z.object({ reason: z.string() }) } as const;

export const quarantineStarted = receiptType({
  type: 'quarantine.started',
  did: 'quarantined items',
  creates: 'quarantine',
  data: z.object({ ids: z.array(z.string()) }),
  body: reason,
});

export const quarantineLifted = receiptType({
  type: 'quarantine.lifted',
  did: 'lifted a quarantine',
  data: z.object({}),
  body: reason,
});
