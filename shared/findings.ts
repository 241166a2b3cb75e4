import { z } from 'zod';

export const FindingKind = z.enum([
  'secret',
  'personal-data',
  'instruction',
  'duplicate',
  'echo',
  'conflict',
  'returned',
]);
export type FindingKind = z.infer<typeof FindingKind>;

/** What the gate noticed in a write. It goes in a clear header, so it holds none of the text. */
export const Finding = z.object({
  kind: FindingKind,
  /** Which heuristic fired, in words of our own: `email`, `github`. */
  label: z.string().optional(),
  /** The memory that the write repeats or contradicts. */
  memory: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;
