import { makeBackup } from '../../shared/api/backups.ts';
import type { Slots } from '../app/contributions.tsx';
import { Backups } from './backups.tsx';

export default {
  settings: [
    {
      id: 'backups',
      title: 'Backups',
      description: 'One file that holds every space, with its history, under a passphrase.',
      order: 80,
      needs: makeBackup,
      component: Backups,
    },
  ],
} satisfies Slots;
