import type { Command } from 'commander';
import type { z } from 'zod';
import type { Page } from '../../shared/api/fields.ts';
import type { InputOf, Operation, OutputOf } from '../../shared/api/operation.ts';
import { connect } from './connection.ts';
import { addClientOptions, type ClientOptions } from './options.ts';
import { print, table } from './output.ts';

/** Makes `command` print a page of a list whose operation takes nothing but paging. */
export function addListCommand<O extends Operation<z.ZodObject, z.ZodType<Page<unknown>>>>(
  command: Command,
  list: O,
  whenEmpty: string,
  cells: (item: OutputOf<O>['items'][number]) => (string | number)[],
): void {
  addClientOptions(command)
    .description(list.summary.charAt(0).toLowerCase() + list.summary.slice(1))
    .option('--cursor <cursor>', 'where to go on from')
    .action(async (options: ClientOptions & { cursor?: string }) => {
      const page = await connect(options).call(list, { cursor: options.cursor } as InputOf<O>);
      const more = page.next ? [`For more: --cursor ${page.next}`] : [];
      print(options, page, ({ items }) =>
        items.length > 0 ? [...table(items.map(cells)), ...more] : whenEmpty,
      );
    });
}
