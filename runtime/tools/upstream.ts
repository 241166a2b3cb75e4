import {
  type CallToolResult,
  Client,
  ProtocolError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Address, Arguments } from '../../shared/api/tools.ts';
import { limits } from '../../shared/limits.ts';
import type { ServerSettings, ToolDefinition } from '../../shared/receipts/tools.ts';
import { utf8Length } from '../../shared/text.ts';
import { version } from '../package.ts';
import { mapStrings, redactorFor } from './credentials.ts';
import { type Fault, faultInText, faultOfTransport, TOO_LARGE } from './faults.ts';

export type Answer = { readonly result: unknown } | Fault;

/** A program may take longer to start than its calls may take. */
const LEAST_START_SECONDS = 20;

/** Follows no redirect, which would take the credentials elsewhere, and reads no endless reply. */
async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'error' });
  let bytes = 0;
  const bound = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > limits.requestBytes) stream.error(new RangeError('The reply is too long.'));
      else stream.enqueue(chunk);
    },
  });
  return response.body ? new Response(response.body.pipeThrough(bound), response) : response;
}

/** A program inherits only the SDK's short list of variables (PATH, HOME and the like), so none of memdesk's. */
function transportTo({ url, headers, command = '', args, env }: Address): Transport {
  return url === undefined
    ? new StdioClientTransport({ command, args, env, stderr: 'ignore', maxBufferSize: limits.requestBytes })
    : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch: boundedFetch });
}

const textIn = ({ content }: CallToolResult) =>
  content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');

/** Structured content, or else the text, parsed if it is a JSON object or list. Other content stays as blocks. */
function valueIn(reply: CallToolResult): unknown {
  if (reply.structuredContent !== undefined) return reply.structuredContent;
  if (reply.content.some(({ type }) => type !== 'text')) return { content: reply.content };
  const text = textIn(reply);
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

const definitionOf = ({ name, title, description, inputSchema, outputSchema, annotations }: Tool) => ({
  name,
  description: description ?? title ?? '',
  inputSchema,
  ...(outputSchema && { outputSchema }),
  readOnly: annotations?.readOnlyHint === true,
  idempotent: annotations?.idempotentHint === true,
});

/** The link to one MCP server. It connects on first use, never throws, and lets no credential out. */
export class Upstream {
  readonly #redact: (text: string) => string;
  readonly #closed = new AbortController();
  #client: Promise<Client> | undefined;

  constructor(
    private readonly settings: ServerSettings,
    private readonly onToolsChanged: () => void = () => undefined,
  ) {
    this.#redact = redactorFor(settings.address);
  }

  async list(): Promise<{ tools: ToolDefinition[] } | Fault> {
    const wasConnected = this.#client !== undefined;
    const listed = await this.#ask(undefined, async (client, options) => {
      const { tools } = await client.listTools(undefined, { ...options, cacheMode: 'bypass' });
      return { tools: mapStrings(tools.map(definitionOf), this.#redact) };
    });
    // A server that has restarted no longer knows our session.
    return 'fault' in listed && wasConnected && !this.#client ? this.list() : listed;
  }

  call(tool: ToolDefinition, args: Arguments, signal?: AbortSignal): Promise<Answer> {
    const { name } = tool;
    const toolDefinition = { name, inputSchema: tool.inputSchema as Tool['inputSchema'] };
    return this.#ask(signal, async (client, options): Promise<Answer> => {
      try {
        const reply = await client.callTool({ name, arguments: args }, { ...options, toolDefinition });
        if (reply.isError) return faultInText(this.#redact(textIn(reply)));
        const result = valueIn(reply);
        if (utf8Length(JSON.stringify(result)) > limits.memoryBytes) return TOO_LARGE;
        return { result: mapStrings(result, this.#redact) };
      } catch (error) {
        if (error instanceof ProtocolError) return faultInText(this.#redact(error.message));
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#disconnect(this.#client);
  }

  async #ask<Reply>(
    signal: AbortSignal | undefined,
    request: (client: Client, options: { timeout: number; signal?: AbortSignal }) => Promise<Reply>,
  ): Promise<Reply | Fault> {
    const { timeoutSeconds } = this.settings;
    const connecting = this.#client ?? this.#connect();
    let isConnected = false;
    try {
      const client = await connecting;
      isConnected = true;
      return await request(client, { timeout: timeoutSeconds * 1000, signal });
    } catch (error) {
      const fault = faultOfTransport(error, isConnected ? timeoutSeconds : this.#startSeconds);
      // One slow or refused call says nothing against the others that share the connection.
      const isBroken = fault.fault === 'unavailable' && !/HTTP 5/.test(fault.error) && !signal?.aborted;
      if (!isConnected || isBroken) void this.#disconnect(connecting);
      return fault;
    }
  }

  get #startSeconds(): number {
    const { address, timeoutSeconds } = this.settings;
    return address.url === undefined ? Math.max(timeoutSeconds, LEAST_START_SECONDS) : timeoutSeconds;
  }

  #connect(): Promise<Client> {
    const lost = () => void this.#disconnect(connecting);
    // Probing for the newer protocol starts a program twice, so on stdio the older one is tried first.
    const connecting: Promise<Client> =
      this.settings.address.url === undefined
        ? this.#open('legacy', lost).catch((error) =>
            error instanceof ProtocolError ? this.#open('auto', lost) : Promise.reject(error),
          )
        : this.#open('auto', lost);
    this.#client = connecting;
    return connecting;
  }

  async #open(mode: 'legacy' | 'auto', onClose: () => void): Promise<Client> {
    const { signal } = this.#closed;
    signal.throwIfAborted();
    const client = new Client(
      { name: 'memdesk', version },
      {
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, onChanged: this.onToolsChanged } },
      },
    );
    const transport = transportTo(this.settings.address);
    try {
      await client.connect(transport, { timeout: this.#startSeconds * 1000, signal });
    } catch (error) {
      void transport.close().catch(() => undefined);
      throw error;
    }
    client.onclose = onClose;
    return client;
  }

  async #disconnect(connection: Promise<Client> | undefined): Promise<void> {
    if (!connection || this.#client !== connection) return;
    this.#client = undefined;
    await connection.then((client) => client.close()).catch(() => undefined);
  }
}
