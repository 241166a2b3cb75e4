import { ArrowDownUp } from 'lucide-react';
import { lazy } from 'react';
import type { ScreenDefinition } from '../app/contributions.tsx';

export default {
  path: '/transfer',
  title: 'Import and export',
  icon: ArrowDownUp,
  order: 85,
  key: 'i',
  component: lazy(() => import('./transfer-screen.tsx')),
} satisfies ScreenDefinition;
