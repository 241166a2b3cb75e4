import { ArrowDownUp } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { TransferScreen } from './transfer-screen.tsx';

export default {
  path: '/transfer',
  title: 'Import and export',
  icon: ArrowDownUp,
  order: 85,
  key: 'i',
  component: TransferScreen,
} satisfies ScreenDefinition;
