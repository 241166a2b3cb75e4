import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ProblemBody } from '../../shared/problem.ts';
import { version } from '../package.ts';
import { createServer } from './server-info.ts';

/** Tools have their own time limits; the bridge must not cut one short. */
const PATIENT = { timeout: 10 * 60 * 1000 };

const wasRefused = (error: unknown) =>
  error instanceof Error && (error.cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED';

/** Serves MCP on stdio by relaying to the runtime, which `locate` finds anew for each request. */
export async function serveBridge(locate: () => Promise<string>, token: string): Promise<void> {
  async function relay(_: string | URL, init?: RequestInit): Promise<Response> {
    const headers = new Headers(init?.headers);
    headers.set('authorization', `Bearer ${token}`);
    const send = async () => fetch(`${await locate()}/mcp`, { ...init, headers });
    // A refused connection carried nothing, so sending again can't repeat a write.
    const response = await send().catch((error) => (wasRefused(error) ? send() : Promise.reject(error)));
    if (response.headers.get('content-type') !== 'application/problem+json') return response;
    throw new Error(ProblemBody.parse(await response.json()).detail);
  }

  const client = new Client({ name: 'memdesk-stdio', version });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', await locate()), { fetch: relay }));
  process.stdin.once('end', () => void client.close());
  serveStdio(() => {
    const server = createServer();
    server.setRequestHandler('tools/list', () => client.request({ method: 'tools/list' }));
    server.setRequestHandler('tools/call', ({ params: { name, arguments: args } }) =>
      client.request({ method: 'tools/call', params: { name, arguments: args } }, PATIENT),
    );
    return server;
  });
}
