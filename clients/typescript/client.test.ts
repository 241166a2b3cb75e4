import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { getStatus } from '../../shared/api/status.ts';
import { Client } from './client.ts';

async function clientOf(reply) {
  const server = createServer(reply).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return new Client({ url: `http://127.0.0.1:${server.address().port}/`, token: 'a-token' });
}

test('a runtime that does not answer is named, with the remedy', async () => {
  const client = await clientOf((request) => request.socket.destroy());
  await expect(client.call(getStatus, {})).rejects.toMatchObject({
    code: 'unreachable',
    message: `Can't reach memdesk at ${client.url}. Start it with "memdesk" or "memdesk serve".`,
  });
});

test.each([200, 404])('another server, replying with %i, is not taken for memdesk', async (status) => {
  const client = await clientOf((_, response) => response.writeHead(status).end('<html>'));
  await expect(client.call(getStatus, {})).rejects.toMatchObject({ code: 'unexpected-reply', status });
});

test('an abort is not reported as a fault of the runtime', async () => {
  const stop = new AbortController();
  const client = await clientOf(() => stop.abort());
  await expect(client.call(getStatus, {}, { signal: stop.signal })).rejects.toMatchObject({
    name: 'AbortError',
  });
});
