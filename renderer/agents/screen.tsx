import { Bot } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { AgentsScreen } from './agents-screen.tsx';

export default {
  path: '/agents',
  title: 'Agents',
  icon: Bot,
  order: 80,
  key: 'a',
  component: AgentsScreen,
} satisfies ScreenDefinition;
