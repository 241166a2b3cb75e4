import type { ChangeEvent } from '../../shared/api/status.ts';
import type { Core } from '../core/core.ts';
import { SAFE_HEADERS } from './replies.ts';

const GATHER_MS = 50;

/** Server-sent events: one at once, then one for each burst of changes. */
export function changeStream(core: Core): Response {
  const { changes, ledger } = core;
  const encoder = new TextEncoder();
  let timer: NodeJS.Timeout | undefined;
  let stopListening: () => void;
  const stream = new ReadableStream({
    start(controller) {
      const send = () => {
        timer = undefined;
        const event: ChangeEvent = { receipts: ledger.size, purges: core.purges };
        // A reader that has fallen behind has an event waiting already, and one says as much as many.
        if ((controller.desiredSize ?? 0) > 0)
          controller.enqueue(encoder.encode(`data: ${JSON.stringify(event)}\n\n`));
      };
      stopListening = changes.listen(() => {
        timer ??= setTimeout(send, GATHER_MS);
      });
      send();
    },
    cancel() {
      clearTimeout(timer);
      stopListening();
    },
  });
  return new Response(stream, { headers: { ...SAFE_HEADERS, 'content-type': 'text/event-stream' } });
}
