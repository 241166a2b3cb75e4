import type { Command } from 'commander';
import { listReceipts } from '../../../shared/api/ledger.ts';
import { limits } from '../../../shared/limits.ts';
import { plural } from '../../../shared/text.ts';
import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions, wholeNumber } from '../options.ts';
import { print } from '../output.ts';
import { addFilterOptions, type FilterOptions, filterOf, receiptLines } from '../receipt-options.ts';

export default function addLedger(program: Command): void {
  addFilterOptions(addClientOptions(program.command('ledger')))
    .description('list receipts, newest first')
    .option('--limit <number>', 'how many', wholeNumber(1, limits.pageSize), 50)
    .option('--cursor <cursor>', 'go on from the page before')
    .action(async (options: ClientOptions & FilterOptions & { limit: number; cursor?: string }) => {
      const runtime = connect(options);
      const { limit, cursor } = options;
      const found = await runtime.call(listReceipts, {
        ...(await filterOf(runtime, options)),
        limit,
        cursor,
      });
      print(options, found, ({ items, total, next }) => [
        ...receiptLines(items),
        `${plural(total, 'receipt')} in all.${next ? ` For older ones, add --cursor ${next}.` : ''}`,
      ]);
    });
}
