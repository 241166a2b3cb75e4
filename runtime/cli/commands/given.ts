import type { Command } from 'commander';
import { listGiven } from '../../../shared/api/context.ts';
import { excerpt, plural } from '../../../shared/text.ts';
import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions } from '../options.ts';
import { print, table } from '../output.ts';

export default function addGiven(program: Command): void {
  addClientOptions(program.command('given'))
    .description('list the memories that an agent had been given before one of its turns')
    .argument('<turn>', "the turn's id")
    .option('--cursor <cursor>', 'go on from the page before')
    .action(async (turn: string, options: ClientOptions & { cursor?: string }) => {
      const given = await connect(options).call(listGiven, { id: turn, cursor: options.cursor });
      print(options, given, ({ items, total, next }) => [
        ...table(
          items.map((item) => [item.id, `v${item.version}`, item.call, item.status, excerpt(item.text, 80)]),
        ),
        `${plural(total, 'memory', 'memories')}.${next ? ` For more, add --cursor ${next}.` : ''}`,
      ]);
    });
}
