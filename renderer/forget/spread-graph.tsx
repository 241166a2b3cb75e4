import type { Spread, SpreadNode } from '../../shared/api/purges.ts';
import { countOfKind } from '../../shared/purge-words.ts';
import { plural } from '../../shared/text.ts';
import { Kind, tierOf } from '../../shared/vocabulary.ts';
import {
  ChartFrame,
  type Column,
  capitalize,
  formatTime,
  Swatch,
  Time,
  tierColor,
  UserLine,
} from '../ui/index.ts';
import styles from './forget.module.css';
import { reveal } from './reveal.ts';
import { layOut, NODE_HEIGHT, pathOf } from './spread-layout.ts';

function titleOf({ role, counts }: SpreadNode): string {
  const [first, second] = counts;
  if (first?.count === 1 && !second && role !== 'calls') return capitalize(first.kind);
  return counts.map(({ kind, count }) => countOfKind(count, kind)).join(', ');
}

const isStored = ({ role }: SpreadNode) => role === 'match' || role === 'derived';

function makerOf({ role, actor, trigger }: SpreadNode): string {
  if (role === 'derived' && trigger && trigger !== 'agent' && trigger !== 'manual') return trigger;
  return actor?.name ?? (role === 'calls' ? 'several agents' : 'several authors');
}

function occasionOf({ role, session, sessions, at }: SpreadNode): string {
  if (role === 'match' && session) return session.name;
  return (role === 'match' || role === 'calls') && sessions > 0
    ? plural(sessions, 'session')
    : formatTime(at);
}

const show = (node: SpreadNode) =>
  isStored(node) ? reveal('destroy', node.counts[0]?.kind) : reveal('received');

function colourOf(node: SpreadNode): string {
  if (!isStored(node)) return tierColor('reserved');
  const kind = Kind.safeParse(node.counts[0]?.kind).data;
  return tierColor(kind ? tierOf(kind, false) : 'immediate');
}

/** `home` is the space that goes without saying. */
export function SpreadGraph({
  spread: { nodes, edges },
  home,
}: {
  spread: Spread;
  home: string | undefined;
}) {
  const { placed, width, height } = layOut(nodes);
  const byId = new Map(placed.map((one) => [one.node.id, one]));
  const lines = edges.flatMap((edge) => {
    const [from, to] = [byId.get(edge.from), byId.get(edge.to)];
    return from && to ? [{ from, to }] : [];
  });
  const sourcesOf = (node: SpreadNode) =>
    lines.flatMap(({ from, to }) => (to.node === node ? titleOf(from.node) : [])).join(' and ');
  const spaceOf = ({ space }: SpreadNode) => (space && space.id !== home ? ` in ${space.name}` : '');
  const columns: Column<SpreadNode>[] = [
    { title: 'What', cell: (node) => <UserLine text={titleOf(node) + spaceOf(node)} /> },
    { title: 'From', cell: (node) => <UserLine text={sourcesOf(node)} /> },
    { title: 'By', cell: (node) => <UserLine text={makerOf(node)} /> },
    { title: 'First', width: 110, cell: ({ at }) => <Time at={at} /> },
    { title: 'A purge', width: 90, cell: (node) => (isStored(node) ? 'destroys it' : "can't reach it") },
  ];
  return (
    <ChartFrame
      title="How it spread"
      height={height}
      items={placed.map(({ node }) => node)}
      keyOf={({ id }) => id}
      columns={columns}
      onOpen={show}
      actions={
        <span className={`muted small ${styles.legend}`}>
          Solid boxes are destroyed. Dashed ones are beyond a purge.
        </span>
      }
    >
      <div className={styles.graph} style={{ height }}>
        <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
          {lines.map(({ from, to }) => (
            <path key={from.node.id + to.node.id} d={pathOf(from, to, placed, width)} />
          ))}
        </svg>
        <ul>
          {placed.map(({ node, left, top }) => (
            <li key={node.id} style={{ left: `${left}%`, top, width: `${width}%`, height: NODE_HEIGHT }}>
              <button type="button" data-role={node.role} onClick={() => show(node)}>
                <Swatch color={colourOf(node)} />
                <strong className="row">
                  <UserLine text={titleOf(node)} />
                </strong>
                <span className={`row muted ${styles.maker}`}>
                  <UserLine text={makerOf(node) + spaceOf(node)} />
                  <span className={`row ${styles.occasion}`}>
                    · <UserLine text={occasionOf(node)} />
                  </span>
                </span>
                {sourcesOf(node) && <span className="visually-hidden">, from {sourcesOf(node)}</span>}
              </button>
            </li>
          ))}
        </ul>
      </div>
    </ChartFrame>
  );
}
