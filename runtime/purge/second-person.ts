import { z } from 'zod';
import { instant } from '../../shared/api/fields.ts';
import type { PurgeRequest } from '../../shared/api/purges.ts';
import { Problem } from '../../shared/problem.ts';
import type { Actor } from '../actors/actor.ts';
import { Actors } from '../actors/actors.ts';
import type { Core } from '../core/core.ts';
import { type Setting, Settings } from '../core/settings.ts';
import { countOf } from './items.ts';
import type { Plan } from './plans.ts';
import type { Selection } from './selection.ts';

export const secondPersonSetting: Setting<boolean> = { key: 'purge.second-person', schema: z.boolean() };

const refusal = (detail: string) => new Problem(403, 'second-person-needed', detail);

/** The rule that, in some spaces, one person asks for a purge and another carries it out. */
export class SecondPerson {
  readonly #settings: Settings;
  readonly #actors: Actors;

  constructor(core: Core) {
    this.#settings = core.use(Settings);
    this.#actors = core.use(Actors);
  }

  isNeededIn(space: string): boolean {
    return this.#settings.get(secondPersonSetting, space) ?? false;
  }

  isNeededFor({ destroy }: Selection): boolean {
    const spaces = new Set(destroy.flatMap(({ entry }) => entry.space ?? []));
    return [...spaces].some((space) => this.isNeededIn(space));
  }

  /** Returns who asked, if that is someone other than `actor`. Throws if someone had to. */
  require(actor: Actor, selection: Selection, request: Plan['request']): string | undefined {
    const asker = this.#actors.get(request?.by);
    if (asker && asker !== actor && asker.state === 'active') return asker.id;
    if (!this.isNeededFor(selection)) return undefined;
    throw asker === actor
      ? refusal('You asked for this purge, so another owner or operator must confirm it.')
      : refusal('A purge in this space needs a second person. Ask for one with POST /v1/purge-requests.');
  }

  view({ id, request, selection }: Plan): PurgeRequest | undefined {
    if (!request) return undefined;
    const { reason, fingerprint } = request;
    const by = this.#actors.ref(request.by);
    return { plan: id, by, at: instant(request.at), reason, fingerprint, count: countOf(selection.destroy) };
  }
}
