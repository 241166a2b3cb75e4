import { instant } from '../../shared/api/fields.ts';

const MINUTE = 60_000;

export const SPANS = [
  { unit: 'hour', ago: 'An hour ago', ms: 60 * MINUTE },
  { unit: 'day', ago: 'A day ago', ms: 24 * 60 * MINUTE },
  { unit: 'week', ago: 'A week ago', ms: 7 * 24 * 60 * MINUTE },
] as const;

/** A time stands in the route as milliseconds since 1970. */
export const timeParam = (param: string | undefined): string | undefined =>
  param && /^\d{1,14}$/.test(param) ? instant(Number(param)) : undefined;

/** A time of the route, as a `datetime-local` field holds it. */
export function toField(param: string | undefined): string {
  const time = timeParam(param);
  if (!time) return '';
  const at = new Date(time);
  return new Date(at.getTime() - at.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}

/** Undefined for an empty field, or a year that is still being typed. An end includes its whole minute. */
export function fromField(value: string, { isEnd = false } = {}): number | undefined {
  const at = new Date(value).getTime();
  return at >= 0 ? at + (isEnd ? MINUTE - 1 : 0) : undefined;
}
