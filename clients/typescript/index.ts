export type { ServedContext } from '../../shared/api/context.ts';
export type { MemoryView, WriteResult } from '../../shared/api/memories.ts';
export type { RecalledItem } from '../../shared/api/recall.ts';
export type { FinishedTask } from '../../shared/api/tasks.ts';
export type { Kind, Status } from '../../shared/vocabulary.ts';
export { type CallOptions, MemdeskError } from './client.ts';
export { HeldError } from './held.ts';
export { Memdesk, type MemdeskOptions, type Place } from './memdesk.ts';
