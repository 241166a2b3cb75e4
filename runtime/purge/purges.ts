import type { PurgeResult } from '../../shared/api/certificates.ts';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { Choices } from '../../shared/api/purges.ts';
import { notFound, Problem } from '../../shared/problem.ts';
import { fingerprintsKept } from '../../shared/receipts/fingerprints.ts';
import { purgeDeclined, purgeRequested } from '../../shared/receipts/purges.ts';
import { utf8Length } from '../../shared/text.ts';
import { type Actor, requireActive } from '../actors/actor.ts';
import { Actors } from '../actors/actors.ts';
import type { Core } from '../core/core.ts';
import type { Caller } from '../core/handler.ts';
import { maskSecrets } from '../gate/secrets.ts';
import type { Ledger, Transaction } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { wordsOf } from '../receipts/views.ts';
import { Spaces } from '../spaces/spaces.ts';
import { Certificates } from './certificates.ts';
import type { Listed } from './closure.ts';
import { Fingerprints } from './fingerprints.ts';
import { countOf, isUnit } from './items.ts';
import { maskReason } from './mask.ts';
import { type Evaluation, type Plan, Plans, planChanged, REQUEST_LIFETIME } from './plans.ts';
import { unreadableIn } from './previews.ts';
import { namesHolding, recordPurge } from './record.ts';
import { conditionNames } from './scope.ts';
import { SecondPerson } from './second-person.ts';

interface Order {
  readonly reason: string;
  readonly fingerprint: boolean;
}

/** A turn such as "ok" or "yes" is in a reason by chance, and gives nothing away. */
const SHORTEST_QUOTE = 8;

const sameKeys = ({ selection: a }: Evaluation, { selection: b }: Evaluation) =>
  a.erases.length === b.erases.length && a.erases.every((seq, position) => seq === b.erases[position]);

/** Carries plans out. */
export class Purges {
  readonly #ledger: Ledger;
  readonly #plans: Plans;
  readonly #certificates: Certificates;
  readonly #secondPerson: SecondPerson;
  readonly #fingerprints: Fingerprints;
  readonly #memories: Memories;
  readonly #actors: Actors;
  readonly #spaces: Spaces;

  constructor(core: Core) {
    this.#ledger = core.ledger;
    this.#plans = core.use(Plans);
    this.#certificates = core.use(Certificates);
    this.#secondPerson = core.use(SecondPerson);
    this.#fingerprints = core.use(Fingerprints);
    this.#memories = core.use(Memories);
    this.#actors = core.use(Actors);
    this.#spaces = core.use(Spaces);
  }

  /** Destroys exactly what the plan previewed, or nothing. */
  async run(caller: Caller, id: string, order: Order): Promise<PurgeResult> {
    const recent = await this.#plans.refresh(this.#plans.require(id));
    const { purge, plan } = await this.#inQueue(caller, async (tx) => {
      const previewed = this.#plans.require(id);
      const present = await this.#unchanged(previewed, recent);
      return {
        plan: previewed,
        purge: await this.#destroy(tx, caller.actor, present, order, previewed.request),
      };
    });
    this.#dropPlansAbout(plan.scope);
    this.#plans.end(id, `it was already carried out, as ${purge}.`);
    return this.#certificates.issue(purge);
  }

  /** Destroys whatever the scope takes when its turn in the queue comes. */
  async runUnseen(caller: Caller, scope: Scope, reason: string): Promise<PurgeResult> {
    const recent = await this.#plans.evaluate(scope, Choices.parse({}));
    const purge = await this.#inQueue(caller, async (tx) =>
      this.#destroy(tx, caller.actor, await this.#plans.refresh(recent), { reason, fingerprint: false }),
    );
    this.#dropPlansAbout(scope);
    return this.#certificates.issue(purge);
  }

  async request(tx: Transaction, actor: Actor, id: string, order: Order): Promise<number> {
    const plan = this.#plans.require(id);
    if (plan.request)
      throw new Problem(409, 'already-requested', 'This plan already waits for a second person.');
    await this.#unchanged(plan, plan);
    const reason = await this.safeReason(order.reason, plan);
    const data = { count: countOf(plan.selection.destroy) };
    const requested = tx.append(purgeRequested, { data, body: { reason } });
    plan.request = { id: requested.id, by: actor.id, at: tx.at, reason, fingerprint: order.fingerprint };
    plan.expiresAt = tx.at + REQUEST_LIFETIME;
    return requested.seq;
  }

  decline(tx: Transaction, id: string): number {
    const { request } = this.#plans.require(id);
    if (!request) throw notFound('request');
    this.#plans.end(id, 'its request was declined.');
    return tx.append(purgeDeclined, { target: request.id, data: {} }).seq;
  }

  /** A reason outlives its purge, so it must not keep what the purge destroys. */
  async safeReason(reason: string, { scope, selection: { destroy } }: Evaluation): Promise<string> {
    const handle = destroy.some((item) => item.class === 'name') ? scope.session : undefined;
    const filing = [scope.subject, scope.path === '/' ? undefined : scope.path, handle];
    const quoted = [
      ...filing.filter((term) => term !== undefined),
      ...this.#texts(destroy),
      ...(await this.#quotable(destroy, reason)),
    ];
    return maskReason((await maskSecrets(reason)).text, scope.text, quoted);
  }

  #inQueue<T>({ actor, origin }: Caller, change: (tx: Transaction) => Promise<T>): Promise<T> {
    return this.#ledger.write({ ...origin, essential: true }, (tx) => {
      requireActive(actor);
      return change(tx);
    });
  }

  async #unchanged(plan: Plan, recent: Evaluation): Promise<Evaluation> {
    const present = await this.#plans.refresh(recent);
    if (!sameKeys(plan, present)) throw planChanged('what its scope takes has changed since the preview.');
    return present;
  }

  async #destroy(
    tx: Transaction,
    actor: Actor,
    present: Evaluation,
    order: Order,
    request?: Plan['request'],
  ) {
    const { scope, conditions, selection } = present;
    const requestedBy = this.#secondPerson.require(actor, selection, request);
    const everySpace = this.#spaces.reachedBy(actor);
    const spaces = conditions.space ? [conditions.space] : everySpace;
    const names = [
      ...everySpace.map((id) => this.#spaces.ref(id)),
      ...[...this.#actors.agents(), ...this.#actors.people()].map(({ id }) => this.#actors.ref(id)),
    ];
    const wanted = order.fingerprint || request?.fingerprint === true;
    const fingerprints = wanted ? this.#fingerprintsOf(present, spaces) : [];
    const purge = recordPurge(tx, this.#ledger.index, {
      selection,
      trigger: 'manual',
      conditions: conditionNames(scope),
      spaces,
      reason: await this.safeReason(order.reason, present),
      unreadable: unreadableIn(this.#ledger.index, present),
      requestedBy,
      fingerprinted: fingerprints.length > 0,
      unnamed: namesHolding(names, [scope.text]),
    });
    for (const { space, body } of fingerprints)
      tx.append(fingerprintsKept, { target: purge, space, data: {}, body });
    return purge;
  }

  #fingerprintsOf({ scope, selection: { destroy } }: Evaluation, searched: readonly string[]) {
    const spaces = new Set([...searched, ...destroy.flatMap(({ entry }) => entry.space ?? [])]);
    return [...spaces]
      .map((space) => {
        const texts = this.#texts(destroy.filter(({ entry }) => entry.space === space));
        return { space, body: this.#fingerprints.make(space, texts, scope.text) };
      })
      .filter(({ body }) => body.phrase || body.texts.length > 0);
  }

  /** Of every version of the memories among the items. */
  #texts(items: readonly Listed[]): string[] {
    return items
      .flatMap(({ id }) => this.#memories.get(id)?.versions ?? [])
      .map(({ content }) => content.text);
  }

  /** The words of the turns, tasks and queries among the items that are short enough for a reason to quote. */
  async #quotable(items: readonly Listed[], reason: string): Promise<string[]> {
    const mostTokens = utf8Length(reason);
    const seqs = items
      .filter((item) => item.class !== 'memory' && isUnit(item.class))
      .filter(({ class: kind, entry }) => kind === 'query' || (entry.tokens ?? 0) <= mostTokens)
      .flatMap((item) => item.seqs);
    const quotable: string[] = [];
    for await (const receipts of this.#ledger.scan(seqs)) {
      const words = receipts.flatMap((receipt) => wordsOf(receipt) ?? []);
      quotable.push(...words.filter(({ length }) => length >= SHORTEST_QUOTE && length <= 2 * reason.length));
    }
    return quotable;
  }

  #dropPlansAbout({ text, subject }: Scope): void {
    for (const term of [text, subject]) if (term !== undefined) this.#plans.endMentioning(term);
  }
}
