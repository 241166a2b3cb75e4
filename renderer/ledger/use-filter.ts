import type { ReceiptFilter } from '../../shared/api/ledger.ts';
import { Trigger } from '../../shared/vocabulary.ts';
import { useSpace } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import { timeParam } from './times.ts';

export const FILTER_PARAMS = [
  'within',
  'actor',
  'types',
  'trigger',
  'session',
  'involving',
  'about',
  'served',
  'source',
  'from',
  'to',
] as const;

export function useFilter(): { filter: ReceiptFilter; isFiltered: boolean } {
  const [params] = useRouteParams();
  const space = useSpace();
  const { actor, session, involving, about, served, source } = params;
  const filter = {
    actor,
    session,
    involving,
    about,
    served,
    source,
    space: params.within ? space.id : undefined,
    types: params.types?.split(','),
    trigger: Trigger.safeParse(params.trigger).data,
    from: timeParam(params.from),
    to: timeParam(params.to),
  };
  return { filter, isFiltered: Object.values(filter).some((value) => value !== undefined) };
}
