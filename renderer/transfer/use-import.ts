import { useEffect, useState } from 'react';
import type { InputOf } from '../../shared/api/operation.ts';
import { dropImportPlan, previewImport, runImport } from '../../shared/api/transfer.ts';
import { sendFiles } from '../../shared/transfer-client.ts';
import { call, useAction, useOnPurge, useOperation, useSpace } from '../data/index.ts';
import type { Chosen } from './chosen.ts';

export type Reading = Pick<InputOf<typeof previewImport>, 'dates' | 'encoding'>;

/** Sends the files, and again after a purge, which drops every plan. */
function usePlan({ files }: Chosen, isWanted: boolean) {
  const [state, setState] = useState<{ plan?: string; sent?: number; total?: number; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  const again = () => setAttempt((count) => count + 1);
  useOnPurge(() => isWanted && again());

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt is what sends them again
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const update = (next: typeof state) => !signal.aborted && setState(next);
    let plan: string | undefined;
    update({});
    sendFiles(
      (operation, input) => call(operation, input, { signal }),
      files,
      (sent, total) => update({ sent, total }),
    ).then(
      (made) => {
        plan = made;
        update({ plan });
      },
      (error) => update({ error }),
    );
    return () => {
      leaving.abort();
      // If this fails, the plan ends by itself.
      if (plan) call(dropImportPlan, { id: plan }).catch(() => undefined);
    };
  }, [files, attempt]);
  return { ...state, again };
}

/** From chosen files to a preview, and on to the import. */
export function useImport(choice: Chosen, reading: Reading) {
  const space = useSpace();
  const action = useAction(runImport);
  const upload = usePlan(choice, !action.isPending);
  const input = upload.plan === undefined ? undefined : { plan: upload.plan, space: space.id, ...reading };
  const preview = useOperation(previewImport, input, { live: false });
  return {
    upload,
    preview: preview.data,
    error: upload.error ?? preview.error,
    isImporting: action.isPending,
    run: async () => input && action.run(input),
  };
}
