import { ListTree } from 'lucide-react';
import type { ScreenDefinition } from '../app/contributions.tsx';
import ContextScreen from './context-screen.tsx';

export default {
  path: '/context',
  title: 'Context',
  icon: ListTree,
  order: 30,
  key: 'c',
  placesMemoryPane: true,
  component: ContextScreen,
} satisfies ScreenDefinition;
