import { useEffect, useEffectEvent } from 'react';
import type { ChangeEvent } from '../../shared/api/status.ts';
import { createCell } from '../ui/cell.ts';
import { dropPurgedText, refreshGently } from './cache.ts';
import { fetchApi } from './session.ts';

export const connection = createCell<'connecting' | 'connected' | 'disconnected'>('connecting');
const purgesSeen = createCell(0);

const LEAST_PAUSE_MS = 300;
const RETRY_MS = 2000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

let isBehind = false;
let isRefreshing = false;

/** However fast changes come, one refresh runs at a time, and they take a third of the time at most. */
async function catchUp(): Promise<void> {
  isBehind = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isBehind) {
    isBehind = false;
    const started = performance.now();
    const { mayBeBehind } = await refreshGently();
    isBehind ||= mayBeBehind;
    await pause(Math.min(5000, Math.max(LEAST_PAUSE_MS, 2 * (performance.now() - started))));
  }
  isRefreshing = false;
}

/** `EventSource` can't send a bearer token, so the stream is read with fetch. */
async function* readEvents(signal: AbortSignal): AsyncGenerator<ChangeEvent> {
  const { body } = await fetchApi('/v1/events', { signal });
  if (!body) return;
  connection.set('connected');
  let unfinished = '';
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    const lines = (unfinished + chunk).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      if (/^data: ?\{/.test(line)) yield JSON.parse(line.slice('data:'.length));
    }
  }
}

/** Keeps what is on screen current until `signal` aborts, and connects again whenever the stream ends. */
export async function followChanges(signal: AbortSignal): Promise<void> {
  let purges: number | undefined;
  connection.set('connecting');
  while (!signal.aborted) {
    try {
      for await (const event of readEvents(signal)) {
        if (purges !== undefined && event.purges !== purges) {
          purgesSeen.set(purgesSeen.get() + 1);
          void dropPurgedText();
        } else void catchUp();
        purges = event.purges;
      }
    } catch {
      // A stream that broke and one that ended are handled alike.
    }
    if (signal.aborted) return;
    connection.set('disconnected');
    await pause(RETRY_MS);
  }
}

/** For a component that keeps text from the runtime in state of its own: it must drop that here. */
export function useOnPurge(handler: () => void): void {
  const onPurge = useEffectEvent(handler);
  useEffect(() => purgesSeen.subscribe(() => onPurge()), []);
}
