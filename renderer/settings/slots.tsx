import type { Slots } from '../app/contributions.tsx';
import { General } from './general.tsx';

export default {
  settings: [
    {
      id: 'general',
      title: 'General',
      description: 'How the app looks, where you are, and who you are.',
      order: 0,
      component: General,
    },
  ],
} satisfies Slots;
