import { z } from 'zod';
import { type Limit, limits } from './limits.ts';

/** An RFC 9457 problem. Programs branch on `code`; `detail` names the cause and the remedy. */
export const ProblemBody = z.looseObject({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string(),
  detail: z.string(),
  field: z.string().optional(),
});
export type ProblemBody = z.infer<typeof ProblemBody>;

const TITLES = {
  400: 'Bad request',
  401: 'Not signed in',
  403: 'Not allowed',
  404: 'Not found',
  405: 'Method not allowed',
  409: 'Conflict',
  410: 'Purged',
  413: 'Over a limit',
  422: 'Cannot be done',
  429: 'Too many requests',
  500: 'Internal error',
  502: 'Upstream failed',
  503: 'Try again',
  507: 'Disk full',
} as const;

export type ProblemStatus = keyof typeof TITLES;
type Facts = Record<string, string | number | boolean | readonly string[] | undefined>;

/** A refusal that every edge shows as it is. It carries ids, field names and numbers, never user text. */
export class Problem extends Error {
  override readonly name = 'Problem';

  constructor(
    readonly status: ProblemStatus,
    readonly code: string,
    detail: string,
    readonly facts: Facts = {},
  ) {
    super(detail);
  }

  toJSON(): ProblemBody {
    const { status, code, message: detail } = this;
    return {
      ...this.facts,
      type: `urn:memdesk:problem:${code}`,
      title: TITLES[status],
      status,
      code,
      detail,
    };
  }
}

export const invalid = (field: string, detail: string): Problem =>
  new Problem(400, 'invalid', `${field}: ${detail}`, { field });

export const forbidden = (detail: string): Problem => new Problem(403, 'forbidden', detail);

/** Also the answer for a thing in a space that the caller can't see, so that it learns nothing. */
export const notFound = (thing: string, field = 'id'): Problem =>
  new Problem(404, 'not-found', `No such ${thing}. Check "${field}".`, { field });

export const purged = (thing: string): Problem =>
  new Problem(410, 'purged', `This ${thing} was purged, and its text is gone for good.`);

export const overLimit = (limit: Limit, field: string, remedy: string): Problem =>
  new Problem(
    limit === 'pendingPerAgent' ? 429 : 413,
    'over-limit',
    `${field}: over the limit ${limit} of ${limits[limit]}. ${remedy}`,
    { field, limit, value: limits[limit] },
  );
