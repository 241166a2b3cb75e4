// A lean HTTP/1.1 client. `fetch` and `node:http` take a good part of a core from the runtime that they measure.
import { connect } from 'node:net';

const HEAD_END = '\r\n\r\n';

/** The status and the JSON of a reply, once all of it is there. */
function parseReply(bytes) {
  const headEnd = bytes.indexOf(HEAD_END);
  if (headEnd < 0) return undefined;
  const head = bytes.toString('latin1', 0, headEnd);
  const length = /^content-length: (\d+)/im.exec(head)?.[1];
  if (length === undefined) throw new Error('A reply has no Content-Length.');
  const body = bytes.subarray(headEnd + HEAD_END.length);
  if (body.length < Number(length)) return undefined;
  return { status: Number(head.split(' ', 2)[1]), body: JSON.parse(body.toString()) };
}

/** A connection that is kept alive, and carries one request at a time. */
function openConnection(url) {
  const { host, hostname, port } = new URL(url);
  const socket = connect({ host: hostname, port: Number(port), noDelay: true });
  let received = Buffer.alloc(0);
  let waiting = { resolve(_reply) {}, reject(_error) {} };
  socket.on('data', (chunk) => {
    received = Buffer.concat([received, chunk]);
    const reply = parseReply(received);
    if (!reply) return;
    received = Buffer.alloc(0);
    waiting.resolve(reply);
  });
  socket.on('error', (error) => waiting.reject(error));
  socket.on('close', () => waiting.reject(new Error('The connection closed before the reply.')));
  return {
    isOpenTo: (wanted) => wanted === url && socket.writable,
    post: (path, token, json) =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        const head = `POST ${path} HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${token}\r\ncontent-type: application/json`;
        socket.write(`${head}\r\ncontent-length: ${Buffer.byteLength(json)}${HEAD_END}${json}`);
      }),
  };
}

/** Posts under /v1, with a connection for each request in flight. They end when the runtime stops. */
export function poster(app, token) {
  const idle = [];
  return async (path, body) => {
    let connection = idle.pop();
    while (connection && !connection.isOpenTo(app.url)) connection = idle.pop();
    connection ??= openConnection(app.url);
    const reply = await connection.post(`/v1${path}`, token, JSON.stringify(body));
    idle.push(connection);
    if (reply.status !== 200) throw new Error(`${path}: ${reply.status} ${reply.body.detail}`);
    return reply.body;
  };
}
