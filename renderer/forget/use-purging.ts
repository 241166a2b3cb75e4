import { useMutation } from '@tanstack/react-query';
import type { PurgeResult } from '../../shared/api/certificates.ts';
import type { InputOf } from '../../shared/api/operation.ts';
import { purge } from '../../shared/api/purges.ts';
import { call, isCancelled, refresh, toastFailure } from '../data/index.ts';
import { saveFile } from '../ledger/save-file.ts';
import { useGo } from '../navigation/index.ts';
import { places } from './places.ts';

export function saveCertificate({ id, certificate }: PurgeResult): void {
  const name = `memdesk-${id.replace('_', '-')}.json`;
  saveFile({ name, mediaType: 'application/json', text: JSON.stringify(certificate, null, 2) });
}

export interface Purging {
  readonly isUnderWay: boolean;
  run(order: InputOf<typeof purge>, afterwards: { save: boolean }): Promise<'done' | 'cancelled' | 'refused'>;
}

/** It belongs to the page, since the footer goes with the plan that the purge ends. */
export function usePurging(): Purging {
  const go = useGo();
  const { mutateAsync, isPending } = useMutation({
    mutationFn: (order: InputOf<typeof purge>) => call(purge, order),
    onSettled: refresh,
  });
  return {
    isUnderWay: isPending,
    async run(order, { save }) {
      try {
        const done = await mutateAsync(order);
        if (save) saveCertificate(done);
        go(places.certificate(done.id), { replace: true });
        return 'done';
      } catch (error) {
        toastFailure(error);
        return isCancelled(error) ? 'cancelled' : 'refused';
      }
    },
  };
}
