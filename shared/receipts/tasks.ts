import { z } from 'zod';
import { Attributes } from '../api/memories.ts';
import { Summariser, SummaryKind } from '../api/summaries.ts';
import { Outcome } from '../api/tasks.ts';
import { TurnRole, Usage } from '../api/turns.ts';
import { NoData, receiptType } from './receipt.ts';

/** The kinds of secret that were masked in the body. */
const masked = z.array(z.string()).optional();

export const TaskContent = z.object({
  goal: z.string().optional(),
  type: z.string().optional(),
  notes: z.string().optional(),
});
export type TaskContent = z.infer<typeof TaskContent>;

/** `parent` is the task above it. It becomes the current task unless it is `planned`. */
export const taskOpened = receiptType({
  type: 'task.opened',
  did: 'opened a task',
  creates: 'task',
  data: z.object({ subAgent: z.boolean().optional(), planned: z.boolean().optional(), masked }),
  body: { item: 'task', schema: TaskContent },
});

/** The body holds only the fields that changed. */
export const taskChanged = receiptType({
  type: 'task.changed',
  did: 'changed a task',
  data: z.object({ masked }),
  body: { item: 'task', schema: TaskContent },
});

/** It reopens the task, and those above it, if they were finished. */
export const taskEntered = receiptType({ type: 'task.entered', did: 'switched to a task', data: NoData });

export const taskFinished = receiptType({
  type: 'task.finished',
  did: 'finished a task',
  data: z.object({
    outcome: Outcome,
    episode: z.string().optional(),
    tokensBefore: z.int(),
    tokensAfter: z.int(),
  }),
});

export const TurnContent = z.object({
  text: z.string(),
  tool: z.string().optional(),
  /** As JSON text, so that a range of it can be served and a secret in it masked. */
  arguments: z.string().optional(),
  occurredAt: z.string().optional(),
  /** Where an imported turn came from. */
  attributes: Attributes.optional(),
});
export type TurnContent = z.infer<typeof TurnContent>;

export const turnRecorded = receiptType({
  type: 'turn.recorded',
  did: 'recorded a turn',
  creates: 'turn',
  data: z.object({
    role: TurnRole,
    error: z.boolean().optional(),
    untrusted: z.boolean().optional(),
    usage: Usage.optional(),
    /** It was a use of one of memdesk's own tools, so its body names what was served and copies none of it. */
    ownTool: z.boolean().optional(),
    masked,
  }),
  body: { item: 'turn', schema: TurnContent },
});

export const SummaryContent = z.object({
  text: z.string(),
  /** Exact values that its sources hold, the most useful first, each with a lasting and a fading weight. */
  values: z.array(z.tuple([z.string(), z.number(), z.number()])),
  focus: z.string().optional(),
  /** The author's whole text, if it was too long to serve. */
  uncut: z.string().optional(),
});
export type SummaryContent = z.infer<typeof SummaryContent>;

/** `parent` is its task; `sources` are the summary before it and the turns that it folds. */
export const summaryWritten = receiptType({
  type: 'summary.written',
  did: 'wrote a summary',
  creates: 'sum',
  data: z.object({
    kind: SummaryKind,
    by: Summariser,
    /** It stands for its task's turns up to this receipt. */
    through: z.int(),
    /** Some of the turns that it passed over as quarantined. It goes out of service when one is back. */
    skipped: z.array(z.int()).optional(),
    tokensBefore: z.int(),
    /** Why the configured model's summary wasn't used. */
    fallback: z.string().optional(),
    untrusted: z.boolean().optional(),
    masked,
  }),
  body: { item: 'summary', schema: SummaryContent },
});

/** The later summaries of the same task, which were made from it, go out of service with it. */
export const summaryRolledBack = receiptType({
  type: 'summary.rolled-back',
  did: 'rolled back a summary',
  data: NoData,
});

/** The session goes on from its state at receipt `to`. What came between stays in the ledger. */
export const sessionRewound = receiptType({
  type: 'session.rewound',
  did: 'rewound a session',
  data: z.object({ to: z.int() }),
});

/** A new session of `owner` that shares the history of `from` up to receipt `to`, and copies none of it. */
export const sessionBranched = receiptType({
  type: 'session.branched',
  did: 'branched a session',
  creates: 'ses',
  data: z.object({ from: z.string(), to: z.int(), owner: z.string() }),
  body: { item: 'name', schema: z.object({ name: z.string() }) },
});
