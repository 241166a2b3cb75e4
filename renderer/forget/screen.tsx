import { Eraser } from 'lucide-react';
import { listPurgeRequests } from '../../shared/api/purges.ts';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { useCan, useOperation } from '../data/index.ts';
import { ForgetScreen } from './forget-screen.tsx';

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
  component: ForgetScreen,
} satisfies ScreenDefinition;
