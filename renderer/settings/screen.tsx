import { Settings } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { SettingsScreen } from './settings-screen.tsx';

export default {
  path: '/settings',
  title: 'Settings',
  icon: Settings,
  order: 90,
  key: 's',
  component: SettingsScreen,
} satisfies ScreenDefinition;
