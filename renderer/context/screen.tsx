import { ListTree } from 'lucide-react';
import { lazy } from 'react';
import type { ScreenDefinition } from '../app/contributions.tsx';

export default {
  path: '/context',
  title: 'Context',
  icon: ListTree,
  order: 30,
  key: 'c',
  placesMemoryPane: true,
  component: lazy(() => import('./context-screen.tsx')),
} satisfies ScreenDefinition;
