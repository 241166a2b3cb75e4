import type { Spread, SpreadNode } from '../../shared/api/purges.ts';
import { countOfKind } from '../../shared/purge-words.ts';
import { plural } from '../../shared/text.ts';
import { Kind, tierOf } from '../../shared/vocabulary.ts';
import { useSpace } from '../data/index.ts';
import { capitalize, formatTime, Swatch, tierColor, UserLine } from '../ui/index.ts';
import styles from './forget.module.css';

/** Heights are in pixels; widths are in hundredths of the graph's. */
const NODE_HEIGHT = 50;
const ROW_HEIGHT = 60;
const WIDEST = 22;
const LEAST_GAP = 4;

function layOut(nodes: readonly SpreadNode[]) {
  const columns = [...new Set(nodes.map(({ column }) => column))].sort((a, b) => a - b);
  const stacks = columns.map((column) => nodes.filter((node) => node.column === column));
  const rows = Math.max(...stacks.map((stack) => stack.length));
  const width = Math.min(
    columns.length > 2 ? WIDEST : 30,
    (100 - LEAST_GAP * (columns.length - 1)) / columns.length,
  );
  const stride = Math.min(2 * width, (100 - width) / Math.max(1, columns.length - 1));
  const placed = stacks.flatMap((stack, column) =>
    stack.map((node, row) => ({
      node,
      column,
      left: column * stride,
      top: (row + (rows - stack.length) / 2) * ROW_HEIGHT,
    })),
  );
  return { placed, width, height: (rows - 1) * ROW_HEIGHT + NODE_HEIGHT };
}

type Placed = ReturnType<typeof layOut>['placed'][number];

/** An edge that would run behind a node between its ends goes below that node. */
function pathOf(from: Placed, to: Placed, all: readonly Placed[], width: number): string {
  const middle = (one: Placed) => one.top + NODE_HEIGHT / 2;
  const points = [{ x: from.left + width, y: middle(from) }];
  for (let column = from.column + 1; column < to.column; column++) {
    const between = all.filter((one) => one.column === column);
    const wanted =
      middle(from) + ((middle(to) - middle(from)) * (column - from.column)) / (to.column - from.column);
    const blocker = between.find((one) => Math.abs(middle(one) - wanted) < ROW_HEIGHT / 2);
    const y = blocker ? middle(blocker) + (ROW_HEIGHT / 2) * (wanted < middle(blocker) ? -1 : 1) : wanted;
    const left = between[0]?.left ?? 0;
    points.push({ x: left, y }, { x: left + width, y });
  }
  points.push({ x: to.left, y: middle(to) });
  const curves = points.map(({ x, y }, index) => {
    const before = points[index - 1];
    if (!before) return `M${x},${y}`;
    const bend = (before.x + x) / 2;
    return `C${bend},${before.y} ${bend},${y} ${x},${y}`;
  });
  return curves.join(' ');
}

function titleOf({ role, counts }: SpreadNode): string {
  const [first, second] = counts;
  if (first?.count === 1 && !second && role !== 'calls') return capitalize(first.kind);
  return counts.map(({ kind, count }) => countOfKind(count, kind)).join(', ');
}

function detailOf({ role, actor, session, sessions, trigger, at }: SpreadNode): string {
  const who = actor?.name ?? (role === 'calls' ? 'several agents' : 'several authors');
  if (role === 'export') return `${who} · ${formatTime(at)}`;
  const isAutomatic = trigger !== undefined && trigger !== 'agent' && trigger !== 'manual';
  if (role === 'derived') return `${isAutomatic ? trigger : who} · ${formatTime(at)}`;
  const where = role === 'match' && session ? session.name : sessions > 0 && plural(sessions, 'session');
  return where ? `${who} · ${where}` : who;
}

function colourOf({ role, counts }: SpreadNode): string {
  if (role === 'calls' || role === 'export') return tierColor('reserved');
  const kind = Kind.safeParse(counts[0]?.kind).data;
  return tierColor(kind ? tierOf(kind, false) : 'immediate');
}

export function SpreadGraph({ spread: { nodes, edges } }: { spread: Spread }) {
  const here = useSpace().id;
  const { placed, width, height } = layOut(nodes);
  const byId = new Map(placed.map((one) => [one.node.id, one]));
  const links = edges.flatMap((edge) => {
    const [from, to] = [byId.get(edge.from), byId.get(edge.to)];
    return from && to ? [{ from, to }] : [];
  });
  return (
    <div className={styles.graph} style={{ height }}>
      <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
        {links.map(({ from, to }) => (
          <path key={from.node.id + to.node.id} d={pathOf(from, to, placed, width)} />
        ))}
      </svg>
      <ul>
        {placed.map(({ node, left, top }) => {
          const sources = links.filter(({ to }) => to.node === node).map(({ from }) => titleOf(from.node));
          const elsewhere = node.space && node.space.id !== here ? ` in ${node.space.name}` : '';
          return (
            <li
              key={node.id}
              data-role={node.role}
              style={{ left: `${left}%`, top, width: `${width}%`, height: NODE_HEIGHT }}
            >
              <Swatch color={colourOf(node)} />
              <strong className="row">
                <UserLine text={titleOf(node) + elsewhere} />
              </strong>
              <span className="row muted">
                <UserLine text={detailOf(node)} />
              </span>
              {sources.length > 0 && <span className="visually-hidden">, from {sources.join(' and ')}</span>}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
