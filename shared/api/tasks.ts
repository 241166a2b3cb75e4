import { z } from 'zod';
import { Status, Trigger } from '../vocabulary.ts';
import {
  ActorRef,
  ById,
  Id,
  Instant,
  MemoryText,
  Name,
  Named,
  page,
  paging,
  Reason,
  Recorded,
  SessionRef,
  SpaceRef,
  sizedText,
  Time,
} from './fields.ts';
import { access, operation } from './operation.ts';

export const TurnRole = z.enum(['user', 'assistant', 'tool']);
export type TurnRole = z.infer<typeof TurnRole>;

export const Outcome = z.enum(['success', 'failure', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

/** A `running` summary stands for a task's older turns, a `final` one for a finished task. */
export const SummaryKind = z.enum(['running', 'final']);
export type SummaryKind = z.infer<typeof SummaryKind>;

/** `agent` is the caller's own text. */
export const Summariser = z.enum(['agent', 'extractive', 'model']);
export type Summariser = z.infer<typeof Summariser>;

/** The size of the history that a client keeps for itself, and of its model's window. */
export const Usage = z.strictObject({ tokens: z.int().min(0), window: z.int().min(1).optional() });
export type Usage = z.infer<typeof Usage>;

/** Present once a reported history takes 40% of its window (`advised`) or 60% (`urged`). */
export const Advice = z.object({
  compact: z.enum(['advised', 'urged']),
  share: z.number(),
  message: z.string(),
});
export type Advice = z.infer<typeof Advice>;

const Notes = sizedText('memoryBytes');
const inSession = { session: SessionRef, space: SpaceRef.optional() };
/** `session` is needed only in a branch, which shares its earlier tasks with the session that it left. */
const OfTask = z.strictObject({ id: Id, session: SessionRef.optional() });

export const NewTask = z.strictObject({
  ...inSession,
  goal: MemoryText,
  parent: Id.optional(),
  /** What sort of task it is, such as `deploy`. Episodes of the same type rank higher. */
  type: Name.optional(),
  notes: Notes.optional(),
  /** Its context holds only the pins and its own goal, and it hands back at most 2,000 tokens. */
  subAgent: z.boolean().optional(),
  /** For later: it doesn't become the current task. */
  planned: z.boolean().optional(),
});

export const openTask = operation({
  method: 'POST',
  path: '/tasks',
  summary: "Open a task, which becomes the session's current task",
  roles: access.writers,
  effect: 'write',
  input: NewTask,
  output: Recorded.extend({ id: z.string(), session: z.string() }),
});

export const updateTask = operation({
  method: 'PATCH',
  path: '/tasks/{id}',
  summary: "Change a task's goal, type or notes",
  roles: access.writers,
  effect: 'write',
  input: OfTask.extend({ goal: MemoryText.optional(), type: Name.optional(), notes: Notes.optional() }),
  output: Recorded.extend({ id: z.string() }),
});

export const switchTask = operation({
  method: 'POST',
  path: '/tasks/{id}/switch',
  summary: "Make a task the session's current one, and reopen it if it was finished",
  roles: access.writers,
  effect: 'write',
  input: OfTask,
  output: Recorded.extend({ id: z.string() }),
});

/** What is left out is drawn from the task's turns. */
export const TaskEnding = z.strictObject({
  outcome: Outcome.default('unknown'),
  summary: MemoryText.optional(),
  attempted: MemoryText.optional(),
  failed: MemoryText.optional(),
  worked: MemoryText.optional(),
  /** A lesson, proposed as a memory of the kind `rule`. */
  rule: MemoryText.optional(),
});
export type TaskEnding = z.infer<typeof TaskEnding>;

const Proposed = z.object({ id: z.string(), status: Status });

export const FinishedTask = Recorded.extend({
  id: z.string(),
  outcome: Outcome,
  /** The id of the summary that now stands for the task. */
  summary: z.string(),
  episode: Proposed.optional(),
  rule: Proposed.optional(),
  /** The session's current task from now on. */
  current: z.string().optional(),
  tokensBefore: z.int(),
  tokensAfter: z.int(),
  note: z.string().optional(),
});
export type FinishedTask = z.infer<typeof FinishedTask>;

export const finishTask = operation({
  method: 'POST',
  path: '/tasks/{id}/finish',
  summary: 'Finish a task and those below it: its turns give way to a summary, and an episode is written',
  roles: access.writers,
  effect: 'write',
  input: OfTask.extend(TaskEnding.shape),
  output: FinishedTask,
});

export const NewTurn = z.strictObject({
  ...inSession,
  role: TurnRole,
  text: sizedText('turnBytes'),
  /** By default the session's current task. */
  task: Id.optional(),
  tool: Name.optional(),
  arguments: z.json().optional(),
  /** The step failed. */
  error: z.boolean().optional(),
  occurredAt: Time.optional(),
  usage: Usage.optional(),
});

export const RecordedTurn = Recorded.extend({
  id: z.string(),
  task: z.string().optional(),
  tokens: z.int(),
  advice: Advice.optional(),
  note: z.string().optional(),
});
export type RecordedTurn = z.infer<typeof RecordedTurn>;

export const recordTurn = operation({
  method: 'POST',
  path: '/turns',
  summary: 'Record a turn',
  roles: access.writers,
  effect: 'write',
  input: NewTurn,
  output: RecordedTurn,
});

export const readTurn = operation({
  method: 'POST',
  path: '/turns/{id}/read',
  summary: "Fetch a range of a turn's text, or the lines that hold a match; an agent's read is a call",
  roles: access.everyone,
  effect: 'call',
  input: z.strictObject({
    id: Id,
    /** Literal text; case is ignored. */
    match: z.string().min(1).max(1000).optional(),
    /** Offsets in UTF-16 units, as a digest states them. */
    from: z.int().min(0).default(0),
    to: z.int().min(0).optional(),
    budget: z.int().min(16).max(100_000).default(2000),
  }),
  output: z.object({
    id: z.string(),
    call: z.string().optional(),
    parts: z.array(z.object({ from: z.int(), to: z.int(), text: z.string() })),
    tokens: z.int(),
    length: z.int(),
    /** The `from` to go on with, if the budget ran out. */
    next: z.int().optional(),
  }),
});

export const Compacted = Recorded.extend({
  id: z.string(),
  by: Summariser,
  turns: z.int(),
  tokensBefore: z.int(),
  tokensAfter: z.int(),
  /** How many exact values the summary's text dropped, and how many of those it carries along. */
  dropped: z.int(),
  carried: z.int(),
  note: z.string().optional(),
});
export type Compacted = z.infer<typeof Compacted>;

export const compact = operation({
  method: 'POST',
  path: '/compactions',
  summary: "Fold a task's turns into its running summary now",
  roles: access.writers,
  effect: 'write',
  input: z.strictObject({
    ...inSession,
    task: Id.optional(),
    /** What the summary should keep above all. */
    focus: Reason.optional(),
    /** The caller's own summary, in place of a generated one. */
    summary: MemoryText.optional(),
    /** How many of the last turns stay as they are. */
    keep: z.int().min(0).max(100).default(0),
  }),
  output: Compacted,
});

export const rollBackSummary = operation({
  method: 'POST',
  path: '/summaries/{id}/rollback',
  summary: 'Take a summary and those made from it out of service; a finished task is reopened',
  roles: access.writers,
  effect: 'write',
  input: OfTask,
  output: Recorded,
});

export const rewindSession = operation({
  method: 'POST',
  path: '/sessions/rewind',
  summary: 'Put a session back to where it was at a turn or call',
  roles: access.writers,
  effect: 'write',
  input: z.strictObject({ to: Id, session: SessionRef.optional() }),
  output: Recorded.extend({ session: z.string(), current: z.string().optional() }),
});

export const branchSession = operation({
  method: 'POST',
  path: '/sessions/branch',
  summary: 'Start a new session of the same agent from a turn or call',
  roles: access.writers,
  effect: 'write',
  input: z.strictObject({ from: Id, handle: Name }),
  output: Recorded.extend({ session: z.string(), current: z.string().optional() }),
});

/** Why an item has no text to show, or reaches no agent. */
const Withheld = z.enum(['purged', 'quarantined']);

export const SessionView = z.object({
  id: z.string(),
  handle: z.string(),
  agent: ActorRef,
  space: Named,
  /** The start of its first task's goal. */
  goal: z.string().optional(),
  branchOf: z.string().optional(),
  turns: z.int(),
  calls: z.int(),
  openedAt: Instant,
  lastAt: Instant,
});
export type SessionView = z.infer<typeof SessionView>;

export const listSessions = operation({
  method: 'GET',
  path: '/sessions',
  summary: 'List sessions, the most recently active first',
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ space: Id.optional(), agent: Id.optional(), ...paging }),
  output: page(SessionView),
});

export const getSession = operation({
  method: 'GET',
  path: '/sessions/{id}',
  summary: 'Read a session, by its id or by that of a task, turn, summary or call in it',
  roles: access.people,
  effect: 'read',
  input: ById,
  output: SessionView,
});

/** In a list, `goal` and `notes` are excerpts. */
export const TaskView = z.object({
  id: z.string(),
  session: z.string(),
  parent: z.string().optional(),
  depth: z.int(),
  goal: z.string(),
  type: z.string().optional(),
  notes: z.string().optional(),
  status: z.enum(['planned', 'open', 'finished']),
  outcome: Outcome.optional(),
  current: z.boolean(),
  subAgent: z.boolean(),
  withheld: Withheld.optional(),
  /** The id of the summary in service. */
  summary: z.string().optional(),
  episode: z.string().optional(),
  turns: z.int(),
  /** Of all turns recorded in it and below it. */
  recordedTokens: z.int(),

  openedAt: Instant,
});
export type TaskView = z.infer<typeof TaskView>;

export const listTasks = operation({
  method: 'GET',
  path: '/sessions/{id}/tasks',
  summary: "List a session's tree of tasks, depth first, as it is or as it was at a turn or call",
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ id: Id, at: Id.optional(), ...paging }),
  output: page(TaskView).extend({ turnsOutsideTasks: z.int() }),
});

export const getTask = operation({
  method: 'GET',
  path: '/tasks/{id}',
  summary: 'Read a task',
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ id: Id, session: Id.optional() }),
  output: TaskView,
});

/** `text` is an excerpt; `readTurn` gives the rest. */
export const TurnView = z.object({
  id: z.string(),
  session: z.string(),
  task: z.string().optional(),
  role: TurnRole,
  text: z.string(),
  length: z.int(),
  tool: z.string().optional(),
  arguments: z.string().optional(),
  error: z.boolean(),
  untrusted: z.boolean(),
  masked: z.array(z.string()),
  withheld: Withheld.optional(),
  tokens: z.int(),
  usage: Usage.optional(),
  author: ActorRef,
  trigger: Trigger.optional(),
  receipt: z.int(),
  at: Instant,
  occurredAt: z.string().optional(),
});
export type TurnView = z.infer<typeof TurnView>;

export const listTurns = operation({
  method: 'GET',
  path: '/sessions/{id}/turns',
  summary: "List a session's turns, newest first, as they are or as they were at a turn or call",
  roles: access.people,
  effect: 'read',
  /** A `task` of `none` means the turns outside any task. */
  input: z.strictObject({ id: Id, task: Id.optional(), at: Id.optional(), ...paging }),
  output: page(TurnView),
});

export const getTurn = operation({
  method: 'GET',
  path: '/turns/{id}',
  summary: 'Read a turn',
  roles: access.people,
  effect: 'read',
  input: ById,
  output: TurnView,
});

export const SummaryView = z.object({
  id: z.string(),
  session: z.string(),
  task: z.string().optional(),
  kind: SummaryKind,
  by: Summariser,
  fallback: z.string().optional(),
  text: z.string(),
  uncut: z.string().optional(),
  focus: z.string().optional(),
  state: z.enum(['in-service', 'superseded', 'rolled-back', ...Withheld.options]),
  untrusted: z.boolean(),
  tokensBefore: z.int(),
  tokensAfter: z.int(),
  /** The loss check: exact values of the listed sources that `text` lacks. */
  losses: z.array(z.object({ value: z.string(), carried: z.boolean() })),
  sources: page(z.object({ id: z.string(), label: z.string(), text: z.string(), tokens: z.int() })),
  author: ActorRef,
  trigger: Trigger.optional(),
  receipt: z.int(),
  at: Instant,
});
export type SummaryView = z.infer<typeof SummaryView>;

export const getSummary = operation({
  method: 'GET',
  path: '/summaries/{id}',
  summary: 'Read a summary beside a page of its sources, with what it dropped',
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ id: Id, ...paging, limit: z.int().min(1).max(50).default(20) }),
  output: SummaryView,
});

export const listSummaries = operation({
  method: 'GET',
  path: '/sessions/{id}/summaries',
  summary: "List a session's summaries, newest first",
  roles: access.people,
  effect: 'read',
  input: z.strictObject({ id: Id, ...paging }),
  output: page(SummaryView.omit({ losses: true, sources: true, uncut: true })),
});
