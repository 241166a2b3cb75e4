import type { Preferences } from '../../shared/api/preferences.ts';
import { type Cell, createCell } from './cell.ts';

/** Those of the person who is signed in. The frame loads them, and saves each change. */
export const preferences = createCell<Preferences>({ choices: {}, layouts: {} });

export function remember<Group extends keyof Preferences>(
  group: Group,
  name: string,
  value: Preferences[Group][string],
): void {
  const before = preferences.get();
  preferences.set({ ...before, [group]: { ...before[group], [name]: value } });
}

/** A remembered choice among fixed words, of which the first is the default. */
export function createPreference<const Choice extends string>(
  name: string,
  choices: readonly [Choice, ...Choice[]],
): Cell<Choice> {
  return {
    get: () => choices.find((choice) => choice === preferences.get().choices[name]) ?? choices[0],
    set: (choice) => remember('choices', name, choice),
    subscribe: preferences.subscribe,
  };
}
