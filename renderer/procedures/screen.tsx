import { Workflow } from 'lucide-react';
import { lazy } from 'react';
import { listProcedures } from '../../shared/api/procedures.ts';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { useOperation, useSpace } from '../data/index.ts';

function usePulledCount(): number | undefined {
  return useOperation(listProcedures, { space: useSpace().id, limit: 1 }).data?.pulled || undefined;
}

export default {
  path: '/procedures',
  title: 'Procedures',
  icon: Workflow,
  order: 50,
  key: 'p',
  useBadge: usePulledCount,
  component: lazy(() => import('./procedures-screen.tsx')),
} satisfies ScreenDefinition;
