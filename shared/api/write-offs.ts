import { z } from 'zod';
import { Reason, Recorded } from './fields.ts';
import { access, operation } from './operation.ts';

export const writeOffKeys = operation({
  method: 'POST',
  path: '/ledger/write-offs',
  summary:
    'Record that the keys which are damaged in both copies are lost, so that the ledger verifies again',
  roles: access.owner,
  effect: 'write',
  input: z.strictObject({ reason: Reason }),
  output: Recorded.extend({
    count: z.int(),
    /** How many of the receipts whose keys are lost have each type. */
    types: z.record(z.string(), z.int()),
  }),
});
