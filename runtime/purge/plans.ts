import { randomBytes } from 'node:crypto';
import type { Scope } from '../../shared/api/purge-scope.ts';
import type { Choices } from '../../shared/api/purges.ts';
import { Problem } from '../../shared/problem.ts';
import { fold } from '../../shared/text.ts';
import type { Core } from '../core/core.ts';
import type { Listed } from './closure.ts';
import { type Conditions, Scopes } from './scope.ts';
import { type Findings, NOTHING_YET, Search } from './search.ts';
import { type Selection, Selector } from './selection.ts';

/** A scope, and what it took when it was last looked at. Its only text is the scope's own. */
export interface Evaluation {
  readonly scope: Scope;
  readonly conditions: Conditions;
  readonly choices: Choices;
  readonly findings: Findings;
  readonly selection: Selection;
}

export interface Plan extends Evaluation {
  readonly id: string;
  /** Items outside the scope that an operator may want to add. */
  readonly suggested: Record<'masked' | 'alike' | 'after', readonly Listed[]>;
  expiresAt: number;
  /** Set while it waits for a second person. */
  request?: { id: string; by: string; at: number; reason: string; fingerprint: boolean };
}

const MINUTE = 60_000;
const LIFETIME = 30 * MINUTE;
export const REQUEST_LIFETIME = 24 * 60 * MINUTE;
/** Beyond this, the oldest plans that nobody was asked to confirm make room. */
const MOST_PLANS = 50;
const MOST_ENDED = 1000;

export const planChanged = (cause: string): Problem =>
  new Problem(409, 'plan-changed', `plan: ${cause} Preview it again.`, { field: 'plan' });

/** Plans live only here, in RAM. */
export class Plans {
  readonly #plans = new Map<string, Plan>();
  /** Why each recent plan is no more. */
  readonly #ended = new Map<string, string>();
  readonly #core: Core;
  readonly #scopes: Scopes;
  readonly #search: Search;
  readonly #selector: Selector;

  constructor(core: Core) {
    this.#core = core;
    this.#scopes = core.use(Scopes);
    this.#search = core.use(Search);
    this.#selector = core.use(Selector);
    core.ledger.onErased((erased) => {
      const touches = ({ seqs }: Listed) => seqs.some((seq) => erased.has(seq));
      for (const { id, selection } of this.#plans.values()) {
        if (selection.destroy.some(touches) || selection.stay.some(touches)) {
          this.end(id, 'a purge has taken some of its items.');
        }
      }
    });
  }

  /** The long search runs outside the queue, as a job. */
  async evaluate(scope: Scope, choices: Choices): Promise<Evaluation> {
    const conditions = this.#scopes.resolve(scope);
    const findings = await this.#core.jobs.run('Searching for a purge', (control) =>
      this.#search.extend(NOTHING_YET, conditions, control),
    );
    return this.refresh({ scope, conditions, choices, findings });
  }

  /** Reads only what was written since. In the queue, its answer is exact. */
  async refresh<Earlier extends Omit<Evaluation, 'selection'>>(earlier: Earlier): Promise<Evaluation> {
    const { scope, choices } = earlier;
    // A handle may have been given to a new session meanwhile.
    const sessions = earlier.conditions.sessions && [
      ...earlier.conditions.sessions,
      ...(this.#scopes.sessions(scope.session) ?? []),
    ];
    const conditions = { ...earlier.conditions, sessions: sessions && new Set(sessions) };
    const findings = await this.#search.extend(earlier.findings, conditions);
    const selection = this.#selector.select(conditions, findings, choices);
    return { scope, conditions, choices, findings, selection };
  }

  keep(evaluation: Evaluation, suggested: Plan['suggested']): Plan {
    const idle = this.all().filter(({ request }) => !request);
    for (const { id } of idle.slice(0, 1 - MOST_PLANS)) this.end(id, 'newer plans have taken its place.');
    const id = `plan_${randomBytes(12).toString('hex')}`;
    const plan = { ...evaluation, id, suggested, expiresAt: this.#core.now() + LIFETIME };
    this.#plans.set(id, plan);
    return plan;
  }

  /** Oldest first. */
  all(): Plan[] {
    this.expire();
    return [...this.#plans.values()];
  }

  require(id: string): Plan {
    this.expire();
    const plan = this.#plans.get(id);
    if (plan) return plan;
    const cause = this.#ended.get(id);
    if (cause) throw planChanged(cause);
    const detail = "plan: no such plan. Plans don't outlive a restart: preview the scope again.";
    throw new Problem(404, 'not-found', detail, { field: 'plan' });
  }

  end(id: string, cause: string): void {
    if (this.#plans.get(id)?.request) this.#core.changes.raise();
    this.#plans.delete(id);
    this.#ended.set(id, cause);
    const [oldest] = this.#ended.keys();
    if (oldest && this.#ended.size > MOST_ENDED) this.#ended.delete(oldest);
  }

  expire(): void {
    const now = this.#core.now();
    for (const { id, expiresAt } of this.#plans.values())
      if (expiresAt <= now) this.end(id, 'it has expired.');
  }

  /** After a purge by text, no other plan may go on holding that text. */
  endMentioning(text: string): void {
    const folded = fold(text);
    for (const { id, scope, request } of this.#plans.values()) {
      const typed = [scope.text, scope.subject, scope.path, scope.session, request?.reason];
      if (typed.some((one) => one && fold(one).includes(folded))) this.end(id, 'a purge has taken its text.');
    }
  }
}
