import type { SpreadNode } from '../../shared/api/purges.ts';

/** Heights are in pixels; widths are in hundredths of the graph's. */
export const NODE_HEIGHT = 50;
const ROW_HEIGHT = 60;
const WIDEST = 22;
const LEAST_GAP = 3;

export function layOut(nodes: readonly SpreadNode[]) {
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
export function pathOf(from: Placed, to: Placed, all: readonly Placed[], width: number): string {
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
