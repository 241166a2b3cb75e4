import type { Command } from 'commander';
import * as api from '../../../shared/api/tools.ts';
import { connect } from '../connection.ts';
import { addClientOptions } from '../options.ts';
import { print } from '../output.ts';
import { inSpace, jsonObject, listOf, pageInWords, pair, type SpaceOptions } from '../tool-options.ts';

type AddOptions = SpaceOptions &
  Pick<api.Address, 'url' | 'env'> & { header?: Record<string, string>; timeout?: number };

const inWords = ({ added, changed, gone, skipped }: api.Refreshed) =>
  `Tools: ${added} new, ${changed} changed, ${gone} gone, ${skipped} passed over.`;

export default function addTools(program: Command): void {
  const tools = program.command('tools').description('register MCP servers, and find and call their tools');

  listOf(tools)
    .description('list the indexed tools, with their tokens')
    .action(async (options: SpaceOptions) => {
      const page = await connect(options).call(api.listTools, {
        space: options.space,
        cursor: options.cursor,
      });
      print(
        options,
        page,
        pageInWords('No tool is indexed.', (tool) => [tool.id, tool.name, tool.state, tool.tokens]),
      );
    });

  listOf(tools, 'servers')
    .description('list the registered servers')
    .action(async (options: SpaceOptions) => {
      const page = await connect(options).call(api.listServers, {
        space: options.space,
        cursor: options.cursor,
      });
      print(
        options,
        page,
        pageInWords('No server is registered.', (one) => [one.id, one.name, one.where, one.fault ?? '']),
      );
    });

  inSpace(tools.command('add'))
    .description('register a server: by --url, or by a command after "--"')
    .argument('<name>', "the start of its tools' names")
    .argument('[command...]', 'the program and its arguments')
    .option('--url <url>', 'its Streamable HTTP address')
    .option('--header <name=value>', 'a header to send; repeatable', pair)
    .option('--env <name[=value]>', 'a variable for the program; repeatable', pair)
    .option('--timeout <seconds>', 'for each call (default: 30)', Number)
    .action(async (name: string, [command, ...args]: string[], options: AddOptions) => {
      const { space, url, env, header: headers, timeout: timeoutSeconds } = options;
      const address = { url, headers, env, command, args: command ? args : undefined };
      const added = await connect(options).call(api.registerServer, {
        name,
        space,
        timeoutSeconds,
        ...address,
      });
      print(options, added, ({ id }) => [
        inWords(added),
        `To let an agent call them: memdesk tools allow ${id} AGENT '*'`,
      ]);
    });

  addClientOptions(tools.command('allow'))
    .description("set an agent's allow list for a server")
    .argument('<server>', "the server's id")
    .argument('<agent>', "the agent's id")
    .argument('[tools...]', 'their own names, "*" for all, or nothing for none')
    .action(async (id: string, agent: string, names: string[], options: SpaceOptions) =>
      print(
        options,
        await connect(options).call(api.allowTools, { id, agent, tools: names }),
        () => 'Saved.',
      ),
    );

  addClientOptions(tools.command('refresh'))
    .description('ask a server for its tools again')
    .argument('<server>', "the server's id")
    .action(async (id: string, options: SpaceOptions) =>
      print(options, await connect(options).call(api.refreshServer, { id }), inWords),
    );

  addClientOptions(tools.command('remove'))
    .description('remove a server and archive its tools')
    .argument('<server>', "the server's id")
    .action(async (id: string, options: SpaceOptions) =>
      print(options, await connect(options).call(api.removeServer, { id }), () => 'Removed.'),
    );

  inSpace(tools.command('find'))
    .description('find tools and procedures, as an agent does')
    .argument('<query>', 'the need')
    .action(async (query: string, options: SpaceOptions) => {
      const { items } = await connect(options).call(api.findTools, { query, space: options.space });
      print(
        options,
        { items, total: items.length },
        pageInWords('Nothing matches.', (one) => [one.kind, one.name, one.description]),
      );
    });

  inSpace(tools.command('call'))
    .description('call a tool')
    .argument('<tool>', 'as server.tool')
    .argument('[arguments]', 'a JSON object', jsonObject)
    .action(async (tool: string, args: api.Arguments | undefined, options: SpaceOptions) => {
      const reply = await connect(options).call(api.callTool, {
        tool,
        arguments: args,
        space: options.space,
      });
      print(options, reply, ({ result, error }) => error ?? JSON.stringify(result, null, 2));
      if (!reply.ok) process.exitCode = 1;
    });
}
