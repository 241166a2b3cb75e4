import { capitalize } from './format.ts';

const NAMES: Record<string, string> = {
  mod: navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl',
  escape: 'Esc',
  arrowup: '↑',
  arrowdown: '↓',
  arrowleft: '←',
  arrowright: '→',
};

const chordName = (chord: string) =>
  chord
    .split('+')
    .map((key) => NAMES[key] ?? capitalize(key))
    .join(' ');

/** Shows keys that are written as for `useShortcut`. */
export function Kbd({ keys }: { keys: string }) {
  return <kbd className="kbd">{keys.split(' ').map(chordName).join(' then ')}</kbd>;
}
