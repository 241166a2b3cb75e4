// The hidden page that holds the database. It sees only ciphertext and clear headers, and has no rules.
import { decodeFrame, encodeFrame, type StoreReply, type StoreRequest } from '../../shared/store-protocol.ts';
import { perform } from './database.ts';

const link = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, '', location.pathname);

const socket = new WebSocket(`ws://127.0.0.1:${Number(link.get('port'))}/`, link.get('secret') ?? []);
socket.binaryType = 'arraybuffer';

function nameOf(error: unknown): string {
  // Dexie wraps what IndexedDB reported.
  const { name, inner, failures } = error as { name?: string; inner?: unknown; failures?: unknown[] };
  const cause = inner ?? failures?.[0];
  return cause ? nameOf(cause) : (name ?? 'Error');
}

socket.onmessage = async ({ data }: MessageEvent<ArrayBuffer>) => {
  const { id, message, values } = decodeFrame<StoreRequest>(new Uint8Array(data));
  const reply = (message: StoreReply, values: Uint8Array[] = []) =>
    socket.send(encodeFrame({ id, message, values }));
  try {
    const rows = await perform(message, values);
    reply(
      { keys: rows.map((row) => row.key) },
      rows.map((row) => row.bytes),
    );
  } catch (error) {
    reply({ error: nameOf(error) });
  }
};

// Asks Chromium not to evict the database when the disk is low. The journal covers a refusal.
void navigator.storage?.persist?.();
