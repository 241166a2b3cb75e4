import { readFile, writeFile } from 'node:fs/promises';
import { Argument, type Command } from 'commander';
import { certificateIn, checkCertificate, getPurge, listPurges } from '../../../shared/api/certificates.ts';
import { declinePurge, listPurgeRequests, setPurgePolicy } from '../../../shared/api/purges.ts';

import { connect } from '../connection.ts';
import { addClientOptions, type ClientOptions } from '../options.ts';
import { print } from '../output.ts';
import { addListCommand } from '../paged-list.ts';
import { certificateLines } from '../purge-output.ts';
import { spaceIdOf } from '../scope-options.ts';

export default function addPurges(program: Command): void {
  const purges = program.command('purges').description('past purges, their certificates, and requests');

  addListCommand(purges.command('list', { isDefault: true }), listPurges, 'No purge yet.', (row) => [
    row.id,
    row.at,
    row.by.name,
    row.count,
    row.reason ?? row.trigger,
  ]);

  addClientOptions(purges.command('show'))
    .description('check a purge again and print its certificate')
    .argument('<id>', 'the purge')
    .option('--out <file>', 'save the signed certificate in this file')
    .action(async (id: string, options: ClientOptions & { out?: string }) => {
      const result = await connect(options).call(getPurge, { id });
      if (options.out) await writeFile(options.out, `${JSON.stringify(result.certificate, null, 2)}\n`);
      print(options, result, certificateLines);
    });

  addClientOptions(purges.command('check'))
    .description('check a certificate against this ledger; exits with 1 if it fails')
    .argument('<file>', 'the certificate')
    .action(async (file: string, options: ClientOptions) => {
      const certificate = certificateIn(await readFile(file, 'utf8'));
      const verdict = await connect(options).call(checkCertificate, { certificate });
      print(options, verdict, ({ ok, detail }) => `${ok ? 'Valid' : 'Not valid'}. ${detail}`);
      if (!verdict.ok) process.exitCode = 1;
    });

  addListCommand(purges.command('requests'), listPurgeRequests, 'No purge waits.', (row) => [
    row.plan,
    row.at,
    row.by.name,
    row.count,
    row.reason,
  ]);

  addClientOptions(purges.command('decline'))
    .description('decline or withdraw a request')
    .argument('<plan>', "the request's plan")
    .action(async (id: string, options: ClientOptions) =>
      print(options, await connect(options).call(declinePurge, { id }), () => 'Declined.'),
    );

  addClientOptions(purges.command('second-person'))
    .description('set whether a purge in a space needs a second person')
    .addArgument(new Argument('<state>').choices(['on', 'off']))
    .requiredOption('--space <space>', 'the space')
    .action(async (state: string, options: ClientOptions & { space: string }) => {
      const runtime = connect(options);
      const input = { id: await spaceIdOf(runtime, options.space), secondPerson: state === 'on' };
      print(options, await runtime.call(setPurgePolicy, input), () => `The second person rule is ${state}.`);
    });
}
