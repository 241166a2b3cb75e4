import type { Command } from 'commander';
import { type AppOptions, addFolderOptions, dataDirOf, tokenOption, wholeNumber } from '../options.ts';

export default function addMcp(program: Command): void {
  addFolderOptions(program.command('mcp'))
    .description('serve MCP on stdio, starting the runtime in the background if none runs')
    .addOption(tokenOption("the agent's token"))
    .option('--port <number>', 'the port for a runtime that it has to start', wholeNumber(0, 65535))
    .action(async (options: AppOptions & { token?: string }) => {
      // Falling back to owner.token would let the agent write with no review.
      if (!options.token) {
        throw new Error(
          "Give the agent's token in MEMDESK_TOKEN. Create an agent on the Agents screen to get one.",
        );
      }
      const [{ serveBridge }, { ensureRuntime }] = await Promise.all([
        import('../../mcp/bridge.ts'),
        import('../background.ts'),
      ]);
      await serveBridge(() => ensureRuntime(dataDirOf(options), options.port), options.token);
    });
}
