import { instant } from '../../shared/api/fields.ts';
import type { ReceiptFilter } from '../../shared/api/ledger.ts';
import { Trigger } from '../../shared/vocabulary.ts';
import { useSpace } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';

export const FILTER_PARAMS = [
  'within',
  'actor',
  'types',
  'trigger',
  'session',
  'about',
  'served',
  'source',
  'from',
  'to',
] as const;

/** A time stands in the route as milliseconds since 1970. */
export const timeParam = (param: string | undefined): string | undefined =>
  param && /^\d{1,14}$/.test(param) ? instant(Number(param)) : undefined;

export function useFilter(): { filter: ReceiptFilter; isFiltered: boolean } {
  const [params] = useRouteParams();
  const space = useSpace();
  const { actor, session, about, served, source } = params;
  const filter = {
    actor,
    session,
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
