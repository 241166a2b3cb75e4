import { useEffect, useEffectEvent } from 'react';
import type { ChangeEvent } from '../../shared/api/status.ts';
import { createCell } from '../ui/cell.ts';
import { dropPurgedText, purgesSeen, refreshGently } from './cache.ts';
import { fetchApi } from './session.ts';

export const connection = createCell<'connecting' | 'connected' | 'disconnected'>('connecting');

const FIRST_PAUSE_MS = 250;
const STEADY_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5000;
const RETRY_MS = 2000;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

let isBehind = false;
let isRefreshing = false;

/**
 * A lone change shows at once, and a steady stream once a second. One refresh runs at a time, and however
 * slow they are they take a third of the time at most.
 */
async function catchUp(): Promise<void> {
  isBehind = true;
  if (isRefreshing) return;
  isRefreshing = true;
  for (let least = FIRST_PAUSE_MS; isBehind; least = Math.min(STEADY_PAUSE_MS, 2 * least)) {
    isBehind = false;
    const started = performance.now();
    const { mayBeBehind } = await refreshGently();
    isBehind ||= mayBeBehind;
    await pause(Math.min(LONGEST_PAUSE_MS, Math.max(least, 2 * (performance.now() - started))));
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
        void (purges === undefined || purges === event.purges ? catchUp() : dropPurgedText());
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
