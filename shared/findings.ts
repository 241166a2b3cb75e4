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

/** It adds nothing to what memory holds already. */
export const isRepeat = ({ kind }: Finding): boolean => kind === 'duplicate' || kind === 'echo';

const RETURNS: Record<string, string> = {
  rejected: 'A person rejected this text before',
  corrected: 'This text was corrected before',
  archived: 'A person archived this text',
  quarantined: 'This text is in quarantine',
  source: 'One of its sources is in quarantine',
  purged: 'This text was purged before',
};

const SENTENCES: Record<FindingKind, (label: string) => string> = {
  secret: (label) => `A secret (${label}) was masked before storage`,
  'personal-data': (label) => `It holds personal data (${label})`,
  instruction: (label) => `Its wording instructs the agent (${label})`,
  duplicate: () => 'An active memory says this already',
  echo: () => 'It repeats text that memdesk served',
  conflict: () => 'It conflicts with an active memory',
  returned: (label) => RETURNS[label] ?? 'This text was taken out of service before',
};

/** Without a full stop, so that the other memory's id can follow. */
export const describeFinding = ({ kind, label = '' }: Finding): string => SENTENCES[kind](label);
