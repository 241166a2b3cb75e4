import { z } from 'zod';
import { Checkpoint, Verification } from '../receipts/proof.ts';
import { Channel, Trigger } from '../vocabulary.ts';
import { ActorRef, Id, Instant, Named, NoInput, page, paging, Time } from './fields.ts';
import { access, operation } from './operation.ts';

export const ReceiptView = z.object({
  seq: z.int(),
  at: Instant,
  type: z.string(),
  /** Completes "{actor} …". */
  did: z.string(),
  actor: ActorRef,
  channel: Channel,
  trigger: Trigger.optional(),
  space: Named.optional(),
  session: Named.optional(),
  /** The id that it created or changed. */
  about: z.string().optional(),
  version: z.int().optional(),
  tokens: z.int().optional(),
  /** `damaged` is a body that should open and doesn't. */
  body: z.enum(['none', 'readable', 'purged', 'damaged']),
  excerpt: z.string().optional(),
});
export type ReceiptView = z.infer<typeof ReceiptView>;

/** Ids only, so that it can stand in a URL. */
export const receiptFilter = {
  types: z.array(z.string().max(64)).max(100).optional(),
  space: Id.optional(),
  actor: Id.optional(),
  session: Id.optional(),
  trigger: Trigger.optional(),
  /** Receipts that created or changed this. */
  about: Id.optional(),
  /** Calls and exports that were given this. */
  served: Id.optional(),
  /** Items that derive from this. */
  source: Id.optional(),
  from: Time.optional(),
  to: Time.optional(),
};

export const listReceipts = operation({
  method: 'GET',
  path: '/ledger',
  summary: 'List receipts, newest first',
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ ...receiptFilter, ...paging }),
  output: page(ReceiptView),
});

export const verifyLedger = operation({
  method: 'GET',
  path: '/ledger/verify',
  summary: 'Check every stored receipt against the signed checkpoints',
  roles: access.people,
  effect: 'read',
  input: NoInput,
  output: Verification,
});

export const getCheckpoint = operation({
  method: 'GET',
  path: '/ledger/checkpoint',
  summary: 'Get a signed checkpoint to keep elsewhere',
  roles: access.people,
  effect: 'read',
  input: NoInput,
  output: Checkpoint,
});
