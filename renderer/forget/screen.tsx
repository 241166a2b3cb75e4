import { Eraser } from 'lucide-react';
import { lazy } from 'react';
import { listPurgeRequests } from '../../shared/api/purges.ts';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { useCan, useOperation } from '../data/index.ts';

function useBadge(): number | undefined {
  return (
    useOperation(listPurgeRequests, useCan(listPurgeRequests) ? { limit: 1 } : undefined).data?.total ||
    undefined
  );
}

export default {
  path: '/forget',
  title: 'Forget',
  icon: Eraser,
  order: 70,
  key: 'f',
  useBadge,
  component: lazy(() => import('./forget-screen.tsx')),
} satisfies ScreenDefinition;
