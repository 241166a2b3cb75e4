import { z } from 'zod';
import { limits } from '../limits.ts';
import { Instant, SessionRef, SpaceRef, sizedText } from './fields.ts';
import { WriteResult } from './memories.ts';
import { access, operation } from './operation.ts';

const place = { space: SpaceRef.optional(), session: SessionRef.optional() };
const FilePath = z.string().max(1024);
const Text = sizedText('memoryBytes');

/** The input of Anthropic's `memory_20250818` tool. A model wrote it, so unknown fields are ignored. */
export const MemoryCommand = z.discriminatedUnion('command', [
  z.object({ command: z.literal('view'), path: FilePath, view_range: z.array(z.int()).length(2).nullish() }),
  z.object({ command: z.literal('create'), path: FilePath, file_text: Text }),
  z.object({
    command: z.literal('str_replace'),
    path: FilePath,
    old_str: Text.min(1),
    new_str: Text.nullish(),
  }),
  z.object({ command: z.literal('insert'), path: FilePath, insert_line: z.int(), insert_text: Text }),
  z.object({ command: z.literal('delete'), path: FilePath }),
  z.object({ command: z.literal('rename'), old_path: FilePath, new_path: FilePath }),
]);
export type MemoryCommand = z.infer<typeof MemoryCommand>;

export const MemoryToolReply = z.object({
  /** For the model. */
  text: z.string(),
  /** Also when a change is held, since it is not in effect. */
  isError: z.boolean(),
  writes: z.array(WriteResult),
});
export type MemoryToolReply = z.infer<typeof MemoryToolReply>;

export const runMemoryTool = operation({
  method: 'POST',
  path: '/memory-tool',
  summary: "Run a command of Anthropic's memory tool on the memories under /memories",
  roles: access.writers,
  effect: 'write',
  input: z.strictObject({ ...place, input: MemoryCommand }),
  output: MemoryToolReply,
});

const Labels = z.array(z.string().max(256)).max(limits.jsonDepth);
const ItemKey = z.strictObject({ ...place, namespace: Labels, key: z.string().max(512) });
const window = (limit: number) => ({
  limit: z.int().min(0).max(limits.pageSize).default(limit),
  offset: z.int().min(0).default(0),
});

export const StoreItem = z.object({
  /** The memory that holds it. */
  id: z.string(),
  namespace: z.array(z.string()),
  key: z.string(),
  /** The value, as text, so that a number too large for JavaScript comes back as it was sent. */
  json: z.string(),
  createdAt: Instant,
  updatedAt: Instant,
  score: z.number().optional(),
});
export type StoreItem = z.infer<typeof StoreItem>;

/** None, if there was nothing to change. */
const Writes = z.object({ writes: z.array(WriteResult) });

export const putStoreItem = operation({
  method: 'POST',
  path: '/langgraph-store/put',
  summary: 'Write an item of the key-value store, a memory under /store',
  roles: access.writers,
  effect: 'write',
  input: ItemKey.extend({ json: Text }),
  output: Writes,
});

export const deleteStoreItem = operation({
  method: 'POST',
  path: '/langgraph-store/delete',
  summary: 'Archive an item of the key-value store',
  roles: access.writers,
  effect: 'write',
  input: ItemKey,
  output: Writes,
});

export const getStoreItem = operation({
  method: 'POST',
  path: '/langgraph-store/get',
  summary: 'Read an item of the key-value store',
  roles: access.everyone,
  effect: 'call',
  input: ItemKey,
  output: z.object({ item: StoreItem.optional() }),
});

export const searchStore = operation({
  method: 'POST',
  path: '/langgraph-store/search',
  summary: 'List the items under a namespace, oldest first or by how well they match a query',
  roles: access.everyone,
  effect: 'call',
  input: z.strictObject({
    ...place,
    namespace: Labels,
    /** Each field must equal its value, or meet `$eq`, `$ne`, `$gt`, `$gte`, `$lt`, `$lte`, `$in` and `$nin`. */
    filter: z.record(z.string(), z.json()).optional(),
    query: z.string().max(100_000).optional(),
    ...window(10),
  }),
  output: z.object({ items: z.array(StoreItem) }),
});

export const listNamespaces = operation({
  method: 'POST',
  path: '/langgraph-store/namespaces',
  summary: 'List the namespaces that hold items',
  roles: access.everyone,
  effect: 'call',
  input: z.strictObject({
    ...place,
    /** A label of `*` matches any. */
    conditions: z
      .array(z.strictObject({ at: z.enum(['prefix', 'suffix']), labels: Labels }))
      .max(16)
      .default([]),
    maxDepth: z.int().min(0).optional(),
    ...window(100),
  }),
  output: z.object({ namespaces: z.array(z.array(z.string())) }),
});
