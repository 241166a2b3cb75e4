import type { ActorRef } from '../../shared/api/fields.ts';
import { Problem } from '../../shared/problem.ts';
import type { Core } from '../core/core.ts';
import { type Actor, newToken, requireActive } from './actor.ts';
import { Actors } from './actors.ts';

/** Long enough to find the link in the log of a server that started earlier in the day. */
const CODE_LIFE_MS = 12 * 60 * 60 * 1000;

/** One-time links to the inspector. The code is in the fragment, which a browser sends nowhere. */
export class SignIn {
  readonly #codes = new Map<string, { person: Actor; expires: number }>();
  readonly #actors: Actors;

  constructor(private readonly core: Core) {
    this.#actors = core.use(Actors);
  }

  link(person: Actor): string {
    const code = newToken();
    this.#codes.set(code, { person, expires: this.core.now() + CODE_LIFE_MS });
    return `${this.core.environment.url}/#code=${code}`;
  }

  /** For whoever started the runtime, who can read the data folder anyway. */
  linkForOwner(): string {
    const owner = this.#actors.people().find(({ role, state }) => role === 'owner' && state === 'active');
    if (!owner) throw new Error('The ledger names no owner.');
    return this.link(owner);
  }

  async enter({ code }: { code: string }) {
    return this.redeem(code);
  }

  redeem(code: string): { token: string; person: ActorRef } {
    const issued = this.#codes.get(code);
    this.#codes.delete(code);
    if (!issued || issued.expires < this.core.now()) {
      throw new Problem(
        401,
        'used-link',
        'This link was used already, or is too old. Run "memdesk" for a new one.',
      );
    }
    requireActive(issued.person);
    const token = newToken();
    this.#actors.admit(token, issued.person);
    return { token, person: this.#actors.ref(issued.person.id) };
  }
}
