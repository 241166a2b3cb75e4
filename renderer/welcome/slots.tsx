import type { Slots } from '../app/contributions.tsx';
import { Steps } from './steps.tsx';
import { Tour } from './tour.tsx';

export default {
  firstRun: [{ id: 'steps', order: 30, component: Steps }],
  sidebarFooter: [{ id: 'tour', order: 10, component: Tour }],
} satisfies Slots;
