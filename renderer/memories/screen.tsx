import { Library } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import { MemoriesScreen } from './memories-screen.tsx';

export default {
  path: '/memories',
  title: 'Memories',
  icon: Library,
  order: 40,
  key: 'm',
  placesMemoryPane: true,
  component: MemoriesScreen,
} satisfies ScreenDefinition;
