import { ChartColumn } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import OverviewScreen from './overview-screen.tsx';

export default {
  path: '/overview',
  title: 'Overview',
  icon: ChartColumn,
  order: 10,
  key: 'o',
  component: OverviewScreen,
} satisfies ScreenDefinition;
