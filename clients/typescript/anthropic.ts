import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import { ToolError } from '@anthropic-ai/sdk/resources/beta/messages';
import { type MemoryCommand, runMemoryTool } from '../../shared/api/files.ts';
import { errorOf } from './held.ts';
import type { Memdesk } from './memdesk.ts';

/**
 * Anthropic's memory tool, for `client.beta.messages.toolRunner`. Each file is a memory under `/memories`.
 * A held change throws a `ToolError`, whose words the model reads and whose `cause` is a `HeldError`.
 */
export function memoryTool(memdesk: Memdesk, definition?: Parameters<typeof betaMemoryTool>[1]) {
  async function run(input: MemoryCommand): Promise<string> {
    const { space, session } = memdesk;
    const { text, isError, writes } = await memdesk.call(runMemoryTool, { space, session, input });
    if (!isError) return text;
    throw Object.assign(new ToolError(text), { cause: errorOf(writes) });
  }
  return betaMemoryTool(
    { view: run, create: run, str_replace: run, insert: run, delete: run, rename: run },
    definition,
  );
}
