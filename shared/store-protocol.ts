/** What the runtime asks of the store page. Keys travel as JSON, and their values beside them as bytes. */
export type StoreRequest =
  | { op: 'lastCommit' }
  /** The count comes back as the one key. */
  | { op: 'countCommits' }
  | { op: 'putCommits'; keys: number[] }
  | { op: 'getCommits'; keys: number[] }
  | { op: 'commitsFrom'; from: number; limit: number }
  | { op: 'putCache'; keys: string[] }
  | { op: 'cacheFrom'; prefix: string; after?: string; limit: number }
  | { op: 'deleteCache'; prefix: string };

export interface StoreReply {
  keys?: (number | string)[];
  /** The name of the exception. */
  error?: string;
}

export interface Frame<Message> {
  readonly id: number;
  readonly message: Message;
  readonly values: readonly Uint8Array[];
}

// Both sides have these, but `shared` is typed without Node and the DOM.
declare const TextEncoder: new () => { encode(text: string): Uint8Array };
declare const TextDecoder: new () => { decode(bytes: Uint8Array): string };
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** An id, then the message's JSON and each value, every one after its length. Numbers take four bytes. */
export function encodeFrame<Message>({ id, message, values }: Frame<Message>): Uint8Array<ArrayBuffer> {
  const parts = [encoder.encode(JSON.stringify(message)), ...values];
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + 4 + part.length, 4));
  const view = new DataView(bytes.buffer);
  view.setUint32(0, id);
  let offset = 4;
  for (const part of parts) {
    view.setUint32(offset, part.length);
    bytes.set(part, offset + 4);
    offset += 4 + part.length;
  }
  return bytes;
}

/** The values are views of `bytes`, not copies. */
export function decodeFrame<Message>(bytes: Uint8Array): Frame<Message> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const parts: Uint8Array[] = [];
  for (let offset = 4; offset < bytes.length; ) {
    const end = offset + 4 + view.getUint32(offset);
    parts.push(bytes.subarray(offset + 4, end));
    offset = end;
  }
  const [json = new Uint8Array(), ...values] = parts;
  return { id: view.getUint32(0), message: JSON.parse(decoder.decode(json)), values };
}
