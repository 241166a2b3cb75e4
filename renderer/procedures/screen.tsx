import { Workflow } from 'lucide-react';
import { listProcedures } from '../../shared/api/procedures.ts';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { useOperation, useSpace } from '../data/index.ts';
import ProceduresScreen from './procedures-screen.tsx';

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
  badgeOf: 'pulled',
  component: ProceduresScreen,
} satisfies ScreenDefinition;
