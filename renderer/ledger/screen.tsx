import { ScrollText } from 'lucide-react';
import { lazy } from 'react';
import type { ScreenDefinition } from '../app/contributions.tsx';

export default {
  path: '/ledger',
  title: 'Ledger',
  icon: ScrollText,
  order: 60,
  key: 'l',
  component: lazy(() => import('./ledger-screen.tsx')),
} satisfies ScreenDefinition;
