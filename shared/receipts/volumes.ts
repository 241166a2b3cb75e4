import { z } from 'zod';
import { Mode } from '../api/volumes.ts';
import { NoData, receiptType } from './receipt.ts';

export const volumeMounted = receiptType({
  type: 'volume.mounted',
  did: 'mounted a volume',
  creates: 'mount',
  data: z.object({ mode: Mode }),
  body: { item: 'name', schema: z.object({ name: z.string() }) },
});

export const volumeUnmounted = receiptType({
  type: 'volume.unmounted',
  did: 'unmounted a volume',
  data: NoData,
});

/** Its `target` mirrors a file. `stamp` is the file's inode, size and time: it tells a change, and no text. */
export const fileChanged = receiptType({
  type: 'file.changed',
  did: 'read a new or changed file',
  data: z.object({ stamp: z.string() }),
});

export const memoryConfirmed = receiptType({
  type: 'memory.confirmed',
  did: 'confirmed a stale memory',
  data: z.object({ version: z.int() }),
});
