import type { Command } from 'commander';
import { listCalls, listGiven } from '../../../shared/api/context.ts';
import { branchSession, listSessions, rewindSession } from '../../../shared/api/sessions.ts';
import { compact } from '../../../shared/api/summaries.ts';
import { listTasks } from '../../../shared/api/tasks.ts';
import { limits } from '../../../shared/limits.ts';
import { excerpt, plural } from '../../../shared/text.ts';
import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions, wholeNumber } from '../options.ts';
import { print, table } from '../output.ts';

type Paged = ClientOptions & { limit?: number; cursor?: string };

const GOAL_LENGTH = 60;

const paged = (command: Command) =>
  addClientOptions(command)
    .option('--limit <count>', 'how many to list (default: 100)', wholeNumber(1, limits.pageSize))
    .option('--cursor <next>', 'go on from where the last page ended');

const more = (next: string | undefined) =>
  next === undefined ? [] : [`There are more: add --cursor ${next}.`];

function addLists(sessions: Command): void {
  paged(sessions.command('list', { isDefault: true }))
    .description('list sessions, the most recently active first')
    .action(async (options: Paged) => {
      const page = await connect(options).call(listSessions, {
        limit: options.limit,
        cursor: options.cursor,
      });
      const rows = page.items.map(({ id, agent, space, turns, calls, goal, handle }) => [
        id,
        agent.name,
        space.name,
        turns,
        calls,
        excerpt(goal ?? handle, GOAL_LENGTH),
      ]);
      print(options, page, ({ next }) =>
        rows.length === 0
          ? 'No sessions yet.'
          : [...table([['ID', 'AGENT', 'SPACE', 'TURNS', 'CALLS', 'GOAL'], ...rows]), ...more(next)],
      );
    });

  paged(sessions.command('tasks'))
    .description("print a session's tree of tasks")
    .argument('<session>', 'its id')
    .action(async (id: string, options: Paged) => {
      const page = await connect(options).call(listTasks, {
        id,
        limit: options.limit,
        cursor: options.cursor,
      });
      const rows = page.items.map((task) => [
        task.id,
        task.current ? 'current' : (task.outcome ?? task.state),
        task.recordedTokens,
        '· '.repeat(task.depth) + excerpt(task.goal || '(purged)', GOAL_LENGTH),
      ]);
      print(options, page, ({ next }) => [
        ...table([['ID', 'STATE', 'TOKENS', 'GOAL'], ...rows]),
        ...more(next),
      ]);
    });

  paged(sessions.command('calls'))
    .description("list a session's calls, newest first")
    .argument('<session>', 'its id')
    .action(async (session: string, options: Paged) => {
      const page = await connect(options).call(listCalls, {
        session,
        limit: options.limit,
        cursor: options.cursor,
      });
      const rows = page.items.map(({ id, at, via, tokens }) => [id, at, via, tokens]);
      print(options, page, ({ next }) => [
        ...table([['ID', 'TIME', 'VIA', 'TOKENS'], ...rows]),
        ...more(next),
      ]);
    });

  paged(sessions.command('given'))
    .description('list the memories that an agent had been given before one of its turns')
    .argument('<turn>', 'its id')
    .action(async (id: string, options: Paged) => {
      const page = await connect(options).call(listGiven, {
        id,
        limit: options.limit,
        cursor: options.cursor,
      });
      const rows = page.items.map((item) => [
        item.id,
        `v${item.version}`,
        item.call,
        item.status,
        excerpt(item.text, 80),
      ]);
      print(options, page, ({ next }) => [...table(rows), ...more(next)]);
    });
}

function addChanges(sessions: Command): void {
  addClientOptions(sessions.command('compact'))
    .description("fold the current task's turns into its running summary")
    .argument('<session>', 'its id')
    .option('--focus <text>', 'what the summary should keep above all')
    .action(async (session: string, options: ClientOptions & { focus?: string }) => {
      const summary = await connect(options).call(compact, { session, focus: options.focus });
      print(options, summary, ({ id, turns, tokensBefore, tokensAfter, note }) =>
        [
          `${id} folds ${plural(turns, 'turn')}: ${tokensBefore} tokens before, ${tokensAfter} after.`,
          note ?? [],
        ].flat(),
      );
    });

  addClientOptions(sessions.command('rewind'))
    .description('put a session back to where it was at a turn or call')
    .argument('<to>', 'the id of a turn or call')
    .action(async (to: string, options: ClientOptions) => {
      const rewound = await connect(options).call(rewindSession, { to });
      print(
        options,
        rewound,
        ({ session, receipt }) => `${session} goes on from ${to} (receipt ${receipt}).`,
      );
    });

  addClientOptions(sessions.command('branch'))
    .description('start a new session of the same agent from a turn or call')
    .argument('<from>', 'the id of a turn or call')
    .argument('<handle>', 'what the agent will call the new session')
    .action(async (from: string, handle: string, options: ClientOptions) => {
      const branched = await connect(options).call(branchSession, { from, handle });
      print(
        options,
        branched,
        ({ session, receipt }) => `${session} starts from ${from} (receipt ${receipt}).`,
      );
    });
}

export default function addSessions(program: Command): void {
  const sessions = program
    .command('sessions')
    .description("look into agents' sessions; compact, rewind or branch one");
  addLists(sessions);
  addChanges(sessions);
}
