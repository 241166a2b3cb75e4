import { z } from 'zod';
import { Attributes, Change } from '../api/memories.ts';
import { Finding } from '../findings.ts';
import { Kind } from '../vocabulary.ts';
import { receiptType } from './receipt.ts';

export const MemoryContent = z.object({
  text: z.string(),
  path: z.string().optional(),
  subjects: z.array(z.string()).optional(),
  occurredAt: z.string().optional(),
  attributes: Attributes.optional(),
  triggerDetail: z.string().optional(),
});
export type MemoryContent = z.infer<typeof MemoryContent>;

/** Version 1 creates the memory; later ones have it as their `target`. */
export const memoryWritten = receiptType({
  type: 'memory.written',
  did: 'wrote a memory',
  creates: 'mem',
  data: z.object({
    kind: Kind,
    version: z.int(),
    base: z.int().optional(),
    /** The waiting version that this one takes the place of. */
    replaces: z.int().optional(),
    change: Change.optional(),
    status: z.enum(['pending', 'active']),
    /** A person wrote it. */
    vouched: z.boolean().optional(),
    rule: z.string().optional(),
    findings: z.array(Finding).optional(),
    untrusted: z.boolean().optional(),
  }),
  body: { item: 'memory', schema: MemoryContent },
});

const decision = (type: string, did: string) =>
  receiptType({
    type,
    did,
    data: z.object({ version: z.int(), vouched: z.boolean().optional() }),
    body: { item: 'note', schema: z.object({ reason: z.string() }) },
  });

export const memoryApproved = decision('memory.approved', 'approved a memory');
export const memoryRejected = decision('memory.rejected', 'rejected a memory');
export const memoryPinned = decision('memory.pinned', 'pinned a memory');
export const memoryUnpinned = decision('memory.unpinned', 'unpinned a memory');
export const memoryArchived = decision('memory.archived', 'archived a memory');
export const memoryRestored = decision('memory.restored', 'restored a memory');
