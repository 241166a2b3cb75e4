import { z } from 'zod';
import { Status } from '../vocabulary.ts';
import { Id, Instant, MemoryText, Name, page, paging, Recorded, sizedText } from './fields.ts';
import { access, operation } from './operation.ts';
import { ByIdInSession, inSession, Withheld } from './sessions.ts';

export const Outcome = z.enum(['success', 'failure', 'unknown']);
export type Outcome = z.infer<typeof Outcome>;

const Notes = sizedText('memoryBytes');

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
  input: ByIdInSession.extend({
    goal: MemoryText.optional(),
    type: Name.optional(),
    notes: Notes.optional(),
  }),
  output: Recorded.extend({ id: z.string() }),
});

export const switchTask = operation({
  method: 'POST',
  path: '/tasks/{id}/switch',
  summary: "Make a task the session's current one, and reopen it if it was finished",
  roles: access.writers,
  effect: 'write',
  input: ByIdInSession,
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
  input: ByIdInSession.extend(TaskEnding.shape),
  output: FinishedTask,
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
  state: z.enum(['planned', 'open', 'finished']),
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
