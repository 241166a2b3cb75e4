import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A server on loopback for one test. `answer` gives a reply as JSON, or undefined if it has replied itself. */
export async function mockServer(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming);
    const request = {
      url: incoming.url,
      headers: incoming.headers,
      body: sent ? JSON.parse(sent) : undefined,
    };
    requests.push(request);
    const reply = await answer(request, response);
    if (reply !== undefined)
      response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
