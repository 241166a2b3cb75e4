import { ChartColumn } from 'lucide-react';
import { lazy } from 'react';
import type { ScreenDefinition } from '../app/contributions.tsx';

export default {
  path: '/overview',
  title: 'Overview',
  icon: ChartColumn,
  order: 10,
  key: 'o',
  component: lazy(() => import('./overview-screen.tsx')),
} satisfies ScreenDefinition;
