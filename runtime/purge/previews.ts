import { instant, type Page } from '../../shared/api/fields.ts';
import type { PlanGroup, PlanItem, Preview } from '../../shared/api/purges.ts';
import { type Actor, isAgent } from '../actors/actor.ts';
import { Actors } from '../actors/actors.ts';
import type { Core } from '../core/core.ts';
import { Pace } from '../core/pace.ts';
import type { ReceiptIndex } from '../ledger/contract.ts';
import { Memories } from '../memories/memories.ts';
import { Quarantines } from '../quarantine/quarantines.ts';
import { Spaces } from '../spaces/spaces.ts';
import type { Listed } from './closure.ts';
import { countOf, isUnit, tallyOf } from './items.ts';
import { type Evaluation, type Plan, Plans } from './plans.ts';
import { copyViews, Reach, recipientViews } from './reach.ts';
import { conditionNames } from './scope.ts';
import { SecondPerson } from './second-person.ts';
import { lineage, spreadOf } from './spread.ts';
import { Suggestions } from './suggestions.ts';
import { ItemViews } from './views.ts';

type Paging = { limit: number; cursor?: string };

const FIRST_MATCHES = 4;

/** What grew out of the matches is what an operator doesn't expect, so it mustn't wait behind all of them. */
function inReadingOrder(items: readonly Listed[]): Listed[] {
  const matches = items.filter(({ why }) => why === 'match');
  const others = items.filter(({ why }) => why !== 'match');
  return [...matches.slice(0, FIRST_MATCHES), ...others, ...matches.slice(FIRST_MATCHES)];
}

function groupsOf({ selection, suggested }: Plan): Record<PlanGroup, readonly Listed[]> {
  return { destroy: inReadingOrder(selection.destroy), stay: selection.stay, ...suggested };
}

/** What a quarantine of the plan withdraws: all that could be served, whether a hold keeps it or not. */
export const servable = ({ selection: { destroy, stay }, choices }: Evaluation): Listed[] =>
  [...destroy, ...stay.filter(({ id, hold }) => hold && !choices.exclude.includes(id))].filter(
    (item) => isUnit(item.class) && item.class !== 'query',
  );

export const unreadableIn = (index: ReceiptIndex, { findings }: Evaluation): number =>
  findings.unreadable.filter((seq) => index.entry(seq)?.body === 'sealed').length;

export class Previews {
  readonly #index: ReceiptIndex;
  readonly #plans: Plans;
  readonly #suggestions: Suggestions;
  readonly #views: ItemViews;
  readonly #actors: Actors;
  readonly #spaces: Spaces;
  readonly #memories: Memories;
  readonly #quarantines: Quarantines;
  readonly #secondPerson: SecondPerson;

  constructor(private readonly core: Core) {
    this.#plans = core.use(Plans);
    this.#suggestions = core.use(Suggestions);
    this.#index = core.ledger.index;
    this.#views = core.use(ItemViews);
    this.#actors = core.use(Actors);
    this.#spaces = core.use(Spaces);
    this.#memories = core.use(Memories);
    this.#quarantines = core.use(Quarantines);
    this.#secondPerson = core.use(SecondPerson);
  }

  /** Makes a plan of an evaluation, as one job, and previews it. */
  make(actor: Actor, paging: Paging, evaluate: (pace: Pace) => Promise<Evaluation>): Promise<Preview> {
    return this.core.jobs.run('Previewing a purge', async (job) => {
      const pace = new Pace(job);
      const evaluation = await evaluate(pace);
      job.step('Finding who was served');
      const reach = await new Reach(this.core.ledger).follow(evaluation.selection.destroy, pace);
      const suggested = await this.#suggestions.for(evaluation, reach, pace);
      job.passPointOfNoReturn();
      return this.of(this.#plans.keep(evaluation, { suggested, reach }), actor, paging, pace);
    });
  }

  async items(plan: Plan, group: PlanGroup, paging: Paging): Promise<Page<PlanItem>> {
    const page = await this.#views.page(groupsOf(plan)[group], paging, plan.scope.text);
    if (group !== 'masked') return page;
    const planned = new Set(plan.selection.destroy.map(({ id }) => id));
    return { ...page, items: page.items.map((item) => ({ ...item, planned: planned.has(item.id) })) };
  }

  async of(plan: Plan, actor: Actor, paging: Paging, pace: Pace): Promise<Preview> {
    const { destroy, stay } = plan.selection;
    const { masked, alike, after } = plan.suggested;
    const reach = await plan.reach.follow(destroy, pace);
    const stored = await lineage(this.#index, destroy, this.#views, pace);
    const writers = await pace.collect(destroy, ({ why, hit }) =>
      why === 'derived' ? undefined : this.#index.entry(hit)?.actor,
    );
    // Texts and names are read last, so that none is kept across a purge.
    const page = await this.items(plan, 'destroy', paging);
    const copies = reach.copies();
    const name = (id: string | undefined) => this.#actors.ref(id);
    const { space } = plan.conditions;
    return {
      plan: plan.id,
      count: countOf(destroy),
      ...page,
      expiresAt: instant(plan.expiresAt),
      conditions: conditionNames(plan.scope),
      choices: plan.choices,
      spaces: (space ? [space] : this.#spaces.reachedBy(actor)).map((id) => this.#spaces.ref(id)),
      tally: tallyOf(destroy),
      matched: countOf(destroy.filter(({ why }) => why !== 'derived')),
      derived: countOf(destroy.filter(({ why }) => why === 'derived')),
      pinned: destroy.filter(({ id }) => this.#memories.get(id)?.pinned).length,
      held: stay.filter(({ hold }) => hold).length,
      unreadable: unreadableIn(this.#index, plan),
      exposed: servable(plan).filter(({ id }) => !this.#quarantines.has(id)).length,
      groups: {
        destroy: destroy.length,
        stay: stay.length,
        masked: masked.length,
        alike: alike.length,
        after: after.length,
      },
      writers: this.#agentsAmong(writers),
      calls: reach.calls,
      recipients: recipientViews(reach.recipients(), name),
      exports: copies.exports,
      backups: copies.backups,
      copies: copyViews(this.#index, copies.newest, name),
      spread: spreadOf(this.#index, stored, reach, this.#views),
      needsSecondPerson: this.#secondPerson.isNeededFor(plan.selection),
      request: this.#secondPerson.view(plan),
    };
  }

  #agentsAmong(actors: readonly string[]): Preview['writers'] {
    return [...new Set(actors)]
      .flatMap((id) => this.#actors.get(id) ?? [])
      .filter(isAgent)
      .map(({ id, state }) => ({ id, name: this.#actors.ref(id).name, state }));
  }
}
