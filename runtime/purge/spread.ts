import { instant } from '../../shared/api/fields.ts';
import type { Spread, SpreadNode } from '../../shared/api/purges.ts';
import type { Entry, ReceiptIndex } from '../ledger/contract.ts';
import type { Listed } from './closure.ts';
import { type Item, isUnit } from './items.ts';
import { groupBy, type Reach, sessionsAmong } from './reach.ts';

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

/** How the matches became other items, and who was given any of them. */
export function spreadOf(
  index: ReceiptIndex,
  items: readonly Listed[],
  reach: Reach,
  labels: Labels,
): Spread {
  const stored = items
    .filter((item) => isUnit(item.class))
    .map((item): Member => {
      const kind = labels.kind(item);
      return {
        id: item.id,
        role: item.why === 'derived' ? 'derived' : 'match',
        column: Math.min(item.depth, DEEPEST),
        kind,
        key: `${kind} ${item.entry.space}`,
        entry: item.entry,
        // A match can have grown out of another match, and that is no spread.
        sources: item.from ? [item.from, ...index.sourcesOf(item.hit)] : [],
      };
    });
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
  return { nodes, edges: [...edges.values()] };
}
