import type { PurgeResult } from '../../shared/api/certificates.ts';
import type { InputOf } from '../../shared/api/operation.ts';
import { purge } from '../../shared/api/purges.ts';
import { useAction } from '../data/index.ts';
import { saveFile } from '../ledger/save-file.ts';
import { useGo } from '../navigation/index.ts';
import { places } from './places.ts';

export function saveCertificate({ id, certificate }: PurgeResult): void {
  const name = `memdesk-${id.replace('_', '-')}.json`;
  saveFile({ name, mediaType: 'application/json', text: JSON.stringify(certificate, null, 2) });
}

export interface Purging {
  readonly isUnderWay: boolean;
  /** Resolves to whether it was done. */
  run(order: InputOf<typeof purge>, afterwards: { save: boolean }): Promise<boolean>;
}

/** It belongs to the page, since the footer goes with the plan that the purge ends. */
export function usePurging(): Purging {
  const go = useGo();
  const action = useAction(purge);
  return {
    isUnderWay: action.isPending,
    async run(order, { save }) {
      const done = await action.run(order);
      if (!done) return false;
      if (save) saveCertificate(done);
      go(places.certificate(done.id), { replace: true });
      return true;
    },
  };
}
