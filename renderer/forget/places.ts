import type { Params, Place } from '../navigation/index.ts';

export const VIEWS = {
  purges: 'Past purges',
  quarantines: 'Quarantines',
  retention: 'Retention',
  holds: 'Holds',
} as const;
export type View = keyof typeof VIEWS;

const forget = (params: Params): Place => ({ path: '/forget', params });

export const places = {
  start: forget({}),
  view: (view: View) => forget({ view }),
  certificate: (purge: string) => forget({ purge }),
  plan: (plan: string) => forget({ plan }),
  quarantine: (quarantine: string) => forget({ quarantine }),
};
