import type { Command } from 'commander';
import { compareTimes, getStateAt, type PastMemory } from '../../../shared/api/history.ts';
import { excerpt, plural } from '../../../shared/text.ts';
import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions } from '../options.ts';
import { print, table } from '../output.ts';

type Options = ClientOptions & { space?: string; cursor?: string };

const moment = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);
const standing = ({ status, version, pinned }: PastMemory) =>
  `${status} v${version}${pinned ? ', pinned' : ''}`;
const words = ({ text }: PastMemory) => (text === undefined ? '(purged)' : excerpt(text, 80));
const footer = (total: number, next?: string) =>
  `${plural(total, 'memory', 'memories')}.${next ? ` For more, add --cursor ${next}.` : ''}`;

export default function addHistory(program: Command): void {
  const history = program
    .command('history')
    .description('show memories as they were; a time is ISO 8601, or a receipt number');
  const listing = (name: string) =>
    addClientOptions(history.command(name))
      .option('--space <space>', 'the space (default: default)')
      .option('--cursor <cursor>', 'go on from the page before');

  listing('at <time>')
    .description('list the memories as they stood at a time')
    .action(async (time: string, options: Options) => {
      const { space, cursor } = options;
      print(
        options,
        await connect(options).call(getStateAt, { space, cursor, at: moment(time) }),
        ({ items, total, next }) => [
          ...table(items.map((memory) => [memory.id, memory.kind, standing(memory), words(memory)])),
          footer(total, next),
        ],
      );
    });

  listing('compare <from> [to]')
    .description('list the memories that differ between two times; the second defaults to now')
    .action(async (from: string, to: string | undefined, options: Options) => {
      const input = {
        space: options.space,
        cursor: options.cursor,
        from: moment(from),
        to: to && moment(to),
      };
      print(options, await connect(options).call(compareTimes, input), ({ items, total, next }) => [
        ...table(
          items.map(({ id, before, after }) => [
            id,
            before ? standing(before) : 'new',
            '->',
            standing(after),
            words(after),
          ]),
        ),
        footer(total, next),
      ]);
    });
}
