import type { WriteResult } from '../../shared/api/memories.ts';
import { MemdeskError } from './client.ts';

/** A write that waits for review. It is safely recorded, so don't send it again; no agent is served it yet. */
export class HeldError extends Error {
  override readonly name = 'HeldError';
  /** The memories that wait. */
  readonly ids: readonly string[];

  /** `writes` has every write of the request, in order, held or not. */
  constructor(readonly writes: readonly Write[]) {
    const held = writes.filter(isHeld);
    const ids = held.map(({ id }) => id);
    super(
      `Held for review: ${ids.join(', ')}. ${held[0]?.note ?? 'No agent is served it until a person approves it.'}`,
    );
    this.ids = ids;
  }
}

type Write = Pick<WriteResult, 'id' | 'status'> & Partial<WriteResult>;

const isHeld = ({ status }: Write) => status === 'pending';

export function throwIfHeld(writes: readonly Write[]): void {
  if (writes.some(isHeld)) throw new HeldError(writes);
}

/** The runtime answers a write that its policy refuses with a receipt, and code must not take that for success. */
export function errorOf(writes: readonly Write[]): MemdeskError | HeldError | undefined {
  const refused = writes.find(({ status }) => status === 'rejected');
  if (!refused) return writes.some(isHeld) ? new HeldError(writes) : undefined;
  const detail = refused.note ?? 'The policy refused this write.';
  return new MemdeskError({
    type: 'urn:memdesk:problem:refused',
    title: 'Refused',
    status: 403,
    code: 'refused',
    detail,
    writes,
  });
}

export function throwUnlessInEffect(writes: readonly Write[]): void {
  const error = errorOf(writes);
  if (error) throw error;
}
