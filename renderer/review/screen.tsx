import { Inbox } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { useStatus } from '../data/index.ts';
import { ReviewScreen } from './review-screen.tsx';

export default {
  path: '/review',
  title: 'Review',
  icon: Inbox,
  order: 20,
  key: 'r',
  useBadge: () => useStatus()?.review?.pending,
  component: ReviewScreen,
} satisfies ScreenDefinition;
