import type { Command } from 'commander';
import { listImports, undoImport } from '../../../shared/api/transfer.ts';
import { plural } from '../../../shared/text.ts';
import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions } from '../options.ts';
import { print } from '../output.ts';
import { addListCommand } from '../paged-list.ts';

export default function addImports(program: Command): void {
  const imports = program.command('imports').description('list past imports, or take one back');

  addListCommand(
    imports.command('list', { isDefault: true }),
    listImports,
    'Nothing was imported.',
    (row) => [row.id, row.at, row.space.name, row.memories, row.turns, row.state, row.name],
  );

  addClientOptions(imports.command('undo'))
    .description("archive an import's memories, and erase its turns")
    .argument('<id>', 'the import')
    .action(async (id: string, options: ClientOptions) =>
      print(options, await connect(options).call(undoImport, { id }), ({ archived, erased, kept }) =>
        [
          `Archived ${plural(archived, 'memory', 'memories')} and erased ${plural(erased, 'turn')}.`,
          kept > 0 ? `Kept ${plural(kept, 'memory', 'memories')} that someone has changed since.` : [],
        ].flat(),
      ),
    );
}
