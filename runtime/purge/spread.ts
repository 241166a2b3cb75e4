import { instant } from '../../shared/api/fields.ts';
import type { Spread, SpreadNode } from '../../shared/api/purges.ts';
import { groupBy } from '../../shared/group-by.ts';
import type { Pace } from '../core/pace.ts';
import type { Entry, ReceiptIndex } from '../ledger/contract.ts';
import type { Listed } from './closure.ts';
import { type Item, isUnit } from './items.ts';
import { type Reach, sessionsAmong } from './reach.ts';

export interface Labels {
  kind(item: Item): string;
  actor(id: string | undefined): SpreadNode['actor'];
  session(id: string | undefined): SpreadNode['session'];
  space(id: string | undefined): SpreadNode['space'];
}

interface Member {
  readonly id: string;
  readonly role: SpreadNode['role'];
  readonly column: number;
  readonly kind: string;
  /** Members of one column with one key share a node. */
  readonly key: string;
  /** The first of the `count` receipts that it stands for, which share their actor, space and session. */
  readonly entry: Entry;
  readonly count: number;
  readonly sources: Iterable<string>;
}

/** The graph must be read at a glance, whatever the plan's size: beyond these, nodes are merged. */
const DEEPEST = 3;
const MOST_NODES = { match: 1, derived: 4, calls: 3, export: 2 };

const countOf = (members: readonly Member[]) => members.reduce((sum, { count }) => sum + count, 0);

function intoNodes(members: readonly Member[]): [Member, ...Member[]][] {
  return [...groupBy(members, ({ role, column }) => `${role} ${column}`).values()].flatMap((peers) => {
    const groups = [...groupBy(peers, ({ key }) => key)].sort((a, b) => countOf(b[1]) - countOf(a[1]));
    const most = MOST_NODES[peers[0].role];
    const apart = new Set(groups.slice(0, groups.length > most ? most - 1 : most).map(([key]) => key));
    return [...groupBy(peers, ({ key }) => (apart.has(key) ? key : '')).values()];
  });
}

function describe(id: string, members: [Member, ...Member[]], labels: Labels): SpreadNode {
  const [{ role, column, entry: first }] = members;
  const entries = members.map(({ entry }) => entry);
  const shared = (field: 'actor' | 'session' | 'space' | 'trigger') =>
    entries.every((entry) => entry[field] === first[field]);
  return {
    id,
    role,
    column,
    counts: [...groupBy(members, ({ kind }) => kind)]
      .map(([kind, ofKind]) => ({ kind, count: countOf(ofKind) }))
      .sort((a, b) => b.count - a.count),
    actor: shared('actor') ? labels.actor(first.actor) : undefined,
    session: shared('session') ? labels.session(first.session) : undefined,
    space: shared('space') ? labels.space(first.space) : undefined,
    trigger: shared('trigger') ? first.trigger : undefined,
    sessions: sessionsAmong(entries),
    at: instant(first.at),
  };
}

/** A search for a leak also matches its copies, so an item's place follows its sources, not how it was found. */
export async function lineage(index: ReceiptIndex, items: readonly Listed[], labels: Labels, pace: Pace) {
  const members = new Map<string, Member>();
  const units = items.filter((item) => isUnit(item.class));
  units.sort((a, b) => a.entry.seq - b.entry.seq);
  await pace.each(units, (item) => {
    const { id, entry, seqs, from, depth } = item;
    const kind = labels.kind(item);
    const sources = [...seqs.flatMap((seq) => index.sourcesOf(seq)), ...(from ? [from] : [])];
    // A running summary is made from the one before it, and all of them are one step.
    const stepBelow = (source: Member) =>
      source.column + (source.kind === kind && kind === 'summary' ? 0 : 1);
    const steps = sources.flatMap((source) => members.get(source) ?? []).map(stepBelow);
    const deepest = steps.reduce((most, step) => Math.max(most, step), steps.length > 0 ? 0 : depth);
    const column = Math.min(deepest, DEEPEST);
    const role = column === 0 ? 'match' : 'derived';
    members.set(id, { id, role, column, kind, key: `${kind} ${entry.space}`, entry, count: 1, sources });
  });
  return [...members.values()];
}

/** How the matches became other items, and who was given any of them. */
export function spreadOf(
  index: ReceiptIndex,
  stored: readonly Member[],
  reach: Reach,
  labels: Labels,
): Spread {
  const column = stored.reduce((most, member) => Math.max(most, member.column), 0) + 1;
  const calls = [...reach.byActor].flatMap(([actor, { runs, items }]) =>
    [...runs.values()].map(({ first: entry, calls: { length: count } }, position): Member => {
      // An actor's runs share a node, so one of them can bring all its edges.
      const sources = position === 0 ? items : [];
      return {
        id: String(entry.seq),
        role: 'calls',
        column,
        kind: 'call',
        key: `by ${actor}`,
        entry,
        count,
        sources,
      };
    }),
  );
  const exports = reach.exports.map((entry): Member => {
    const [id, sources] = [String(entry.seq), index.servedBy(entry.seq)];
    return { id, role: 'export', column, kind: 'export', key: id, entry, count: 1, sources };
  });
  const members = [...stored, ...calls, ...exports];

  const nodeOf = new Map<string, SpreadNode>();
  const nodes = intoNodes(members).map((group, position) => {
    const node = describe(`n${position}`, group, labels);
    for (const { id } of group) nodeOf.set(id, node);
    return node;
  });
  const edges = new Map<string, Spread['edges'][number]>();
  for (const { id, sources } of members) {
    const to = nodeOf.get(id);
    for (const source of sources) {
      const from = nodeOf.get(source);
      if (from && to && from.column < to.column) edges.set(from.id + to.id, { from: from.id, to: to.id });
    }
  }
  return { nodes, edges: withoutShortcuts([...edges.values()], nodes) };
}

/** An episode names its turns as well as their summary. One line says as much as two. */
function withoutShortcuts(edges: Spread['edges'], nodes: readonly SpreadNode[]): Spread['edges'] {
  const isLinked = (from: string, to: string) => edges.some((edge) => edge.from === from && edge.to === to);
  const derived = nodes.filter(({ role }) => role === 'derived').map(({ id }) => id);
  return edges.filter(
    ({ from, to }) =>
      !derived.includes(to) || !derived.some((via) => isLinked(from, via) && isLinked(via, to)),
  );
}
