import { ScrollText } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { LedgerScreen } from './ledger-screen.tsx';

export default {
  path: '/ledger',
  title: 'Ledger',
  icon: ScrollText,
  order: 60,
  key: 'l',
  component: LedgerScreen,
} satisfies ScreenDefinition;
