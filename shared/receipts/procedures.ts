import { z } from 'zod';
import { Cause, PullCause } from '../api/procedures.ts';
import { receiptType } from './receipt.ts';

/** `tool` is the id of the tool's memory. */
const failingStep = { step: z.int().optional(), tool: z.string().optional() };

/** Its `tokens` estimate what asking for the run and reading its result cost. The trace is in `episode`. */
export const procedureRan = receiptType({
  type: 'procedure.ran',
  did: 'ran a procedure',
  creates: 'run',
  data: z.object({
    procedure: z.string(),
    version: z.int(),
    cause: Cause.optional(),
    ...failingStep,
    calls: z.int(),
    ms: z.int(),
    episode: z.string().optional(),
  }),
});

export const procedurePulled = receiptType({
  type: 'procedure.pulled',
  did: 'pulled a procedure',
  data: z.object({ version: z.int(), cause: PullCause, ...failingStep }),
});

export const procedureResumed = receiptType({
  type: 'procedure.resumed',
  did: 'resumed a procedure',
  data: z.object({ version: z.int() }),
});

/** `served` names the procedure, so that a purge can say that a copy is out there. */
export const skillExported = receiptType({
  type: 'export.skill-written',
  did: 'exported a procedure as a skill',
  creates: 'export',
  data: z.object({ version: z.int() }),
});
