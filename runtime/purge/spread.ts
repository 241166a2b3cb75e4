import { instant } from '../../shared/api/fields.ts';
import type { Spread, SpreadNode } from '../../shared/api/purges.ts';
import { groupBy } from '../../shared/group-by.ts';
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
  readonly entry: Entry;
  readonly sources: readonly string[];
}

/** The graph must be read at a glance, whatever the plan's size: beyond these, nodes are merged. */
const DEEPEST = 3;
const MOST_NODES = { match: 1, derived: 4, calls: 3, export: 2 };

function intoNodes(members: readonly Member[]): [Member, ...Member[]][] {
  return [...groupBy(members, ({ role, column }) => `${role} ${column}`).values()].flatMap((peers) => {
    const groups = [...groupBy(peers, ({ key }) => key)].sort((a, b) => b[1].length - a[1].length);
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
      .map(([kind, ofKind]) => ({ kind, count: ofKind.length }))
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
function lineage(index: ReceiptIndex, items: readonly Listed[], labels: Labels): Member[] {
  const members = new Map<string, Member>();
  const units = items.filter((item) => isUnit(item.class));
  for (const item of units.sort((a, b) => a.entry.seq - b.entry.seq)) {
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
    members.set(id, { id, role, column, kind, key: `${kind} ${entry.space}`, entry, sources });
  }
  return [...members.values()];
}

/** How the matches became other items, and who was given any of them. */
export function spreadOf(
  index: ReceiptIndex,
  items: readonly Listed[],
  reach: Reach,
  labels: Labels,
): Spread {
  const stored = lineage(index, items, labels);
  const column = stored.reduce((most, member) => Math.max(most, member.column), 0) + 1;
  const delivered = (role: 'calls' | 'export', kind: string) => (entry: Entry) => {
    const key = role === 'calls' ? `by ${entry.actor}` : String(entry.seq);
    return { id: String(entry.seq), role, column, kind, key, entry, sources: index.servedBy(entry.seq) };
  };
  const members = [
    ...stored,
    ...reach.calls.map(delivered('calls', 'call')),
    ...reach.exports.map(delivered('export', 'export')),
  ];

  const nodeOf = new Map<string, SpreadNode>();
  const nodes = intoNodes(members).map((group, position) => {
    const node = describe(`n${position}`, group, labels);
    for (const { id } of group) nodeOf.set(id, node);
    return node;
  });
  const edges = new Map<string, Spread['edges'][number]>();
  for (const { id, sources } of members) {
    const to = nodeOf.get(id);
    for (const from of sources.map((source) => nodeOf.get(source))) {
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
