import { type Command, Option } from 'commander';
import { listAgents } from '../../shared/api/agents.ts';
import type { ReceiptFilter, ReceiptView } from '../../shared/api/ledger.ts';
import { listSpaces } from '../../shared/api/spaces.ts';
import { isId } from '../../shared/ids.ts';
import { excerpt } from '../../shared/text.ts';
import { Trigger } from '../../shared/vocabulary.ts';
import type { Connection } from './connection.ts';
import { repeated } from './options.ts';
import { table } from './output.ts';

export type FilterOptions = Omit<ReceiptFilter, 'types'> & { type?: string[] };

export const addFilterOptions = (command: Command): Command =>
  command
    .option('--space <space>', 'only in this space')
    .option('--actor <actor>', 'only by this agent, or by the person with this id')
    .option('--session <id>', 'only in this session')
    .option('--type <type>', 'only of this type, such as memory.approved; may be repeated', repeated)
    .addOption(new Option('--trigger <trigger>', 'only with this trigger').choices(Trigger.options))
    .option('--about <id>', 'only those that created or changed this')
    .option('--served <id>', 'only calls and exports that were given this')
    .option('--source <id>', 'only what derives from this')
    .option('--from <time>', 'only from this ISO 8601 date or time')
    .option('--to <time>', 'only up to this date or time');

/** Names are looked up here, since a filter travels in a URL and holds only ids. */
async function idOf(
  runtime: Connection,
  list: typeof listSpaces | typeof listAgents,
  flag: string,
  ref?: string,
) {
  if (ref === undefined || isId(ref)) return ref;
  const ids: string[] = [];
  let cursor: string | undefined;
  do {
    const { items, next } = await runtime.call(list, { cursor });
    ids.push(...items.filter(({ name }) => name === ref).map(({ id }) => id));
    cursor = next;
  } while (cursor);
  if (ids.length === 1) return ids[0];
  throw new Error(
    ids.length > 1
      ? `${flag}: several have this name. Give one of ${ids.join(', ')}.`
      : `${flag}: none has this name.`,
  );
}

export async function filterOf(runtime: Connection, options: FilterOptions): Promise<ReceiptFilter> {
  const { session, type: types, trigger, about, served, source, from, to } = options;
  const space = await idOf(runtime, listSpaces, '--space', options.space);
  const actor = await idOf(runtime, listAgents, '--actor', options.actor);
  return { space, actor, session, types, trigger, about, served, source, from, to };
}

export const receiptLines = (receipts: readonly ReceiptView[]): string[] =>
  table(
    receipts.map(({ seq, at, actor, did, about = '', body, excerpt: words = '' }) => [
      seq,
      at,
      actor.name,
      did,
      about,
      body === 'purged' ? '(purged)' : excerpt(words, 60),
    ]),
  );
