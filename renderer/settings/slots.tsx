import type { Slots } from '../app/contributions.tsx';
import { General } from './general.tsx';

export default {
  settings: [{ id: 'general', title: 'General', order: 0, component: General }],
} satisfies Slots;
