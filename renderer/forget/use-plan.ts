import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { type Choices, getPlan, type Preview, previewPurge, revisePlan } from '../../shared/api/purges.ts';
import { call, useOperation } from '../data/index.ts';
import { isEmpty } from './conditions.ts';

const NO_CHOICES: Choices = { derived: true, include: [], exclude: [] };

export interface PlanState {
  readonly preview: Preview | undefined;
  readonly error: Error | undefined;
  /** While it is true, `preview` is not that of the scope and the ticks that were last asked for. */
  readonly isBusy: boolean;
  /** The ticks that were last asked for. */
  readonly choices: Choices;
  choose(change: Partial<Choices>): void;
  previewAgain(): void;
}

/**
 * Previews a scope whenever it changes, or opens a plan that someone else made. Only the plan's id is kept
 * here, and the preview is never repeated unasked: after a purge, that would send the purged text again.
 */
export function usePlan(scope: Scope, requested: string | undefined): PlanState {
  const [made, setMade] = useState<{ id?: string; error?: Error; isBusy?: boolean }>({ id: requested });
  const [choices, setChoices] = useState(NO_CHOICES);
  const latest = useRef<AbortController>(undefined);
  const plan = useOperation(getPlan, made.id ? { id: made.id, limit: 1 } : undefined, { keepPrevious: true });

  async function make(next: Choices, from?: string) {
    latest.current?.abort();
    latest.current = new AbortController();
    const { signal } = latest.current;
    setChoices(next);
    setMade({ id: from, isBusy: true });
    try {
      const preview = from
        ? await call(revisePlan, { id: from, ...next, limit: 1 }, { signal })
        : await call(previewPurge, { scope, ...next, limit: 1 }, { signal });
      if (!signal.aborted) setMade({ id: preview.plan });
    } catch (error) {
      if (!signal.aborted) setMade({ error: error as Error });
    }
  }

  const start = useEffectEvent(() => make({ ...NO_CHOICES, derived: choices.derived }));
  useEffect(() => {
    if (!isEmpty(scope)) void start();
    return () => latest.current?.abort();
  }, [scope]);

  const error = made.error ?? plan.error ?? undefined;
  return {
    preview: error ? undefined : plan.data,
    error,
    isBusy: made.isBusy === true || plan.isPlaceholderData,
    choices,
    choose: (change) => void make({ ...choices, ...change }, error ? undefined : made.id),
    previewAgain: () => void make(choices),
  };
}
