import type { Scope } from '../../shared/api/purge-scope.ts';

export type Condition = keyof Scope;

/** As the menu and the chips name them, in the order of the chips. */
export const CONDITIONS: Record<Condition, string> = {
  text: 'Text contains',
  secrets: 'Holds a secret',
  ids: 'Item is',
  quarantine: 'Quarantine is',
  subject: 'Subject is',
  path: 'Path is under',
  session: 'Session is',
  agent: 'Agent is',
  from: 'Written after',
  to: 'Written before',
  space: 'Space is',
};

export const conditionsOf = (scope: Scope): Condition[] =>
  (Object.keys(CONDITIONS) as Condition[]).filter((name) => scope[name] !== undefined);

export const isEmpty = (scope: Scope): boolean => conditionsOf(scope).length === 0;
