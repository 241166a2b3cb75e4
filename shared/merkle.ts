/** RFC 9162 proof checks. They take their SHA-256, so that they run in Node and in a page alike. */
export type Sha256 = (bytes: Uint8Array) => Uint8Array;

export const toHex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

export const fromHex = (hex: string): Uint8Array =>
  Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

const isHash = (hex: string): boolean => /^[0-9a-f]{64}$/.test(hex);
const half = (number: number): number => Math.floor(number / 2);
const isOdd = (number: number): boolean => number % 2 === 1;

/** The hash, in hex, of a leaf: for a receipt, of its header as RFC 8785 JSON in UTF-8. */
export function leafHash(sha256: Sha256, leaf: Uint8Array): string {
  const input = new Uint8Array(leaf.length + 1);
  input.set(leaf, 1);
  return toHex(sha256(input));
}

export const nodeHash = (sha256: Sha256, left: string, right: string): string =>
  toHex(sha256(fromHex(`01${left}${right}`)));

/** The root over these leaf hashes. */
export function treeHash(sha256: Sha256, leaves: readonly string[]): string {
  let level = leaves;
  while (level.length > 1) {
    const parents: string[] = [];
    for (let at = 0; at < level.length; at += 2) {
      const [left = '', right] = level.slice(at, at + 2);
      parents.push(right === undefined ? left : nodeHash(sha256, left, right));
    }
    level = parents;
  }
  return level[0] ?? toHex(sha256(new Uint8Array()));
}

/** For each step up from `node`, whether its sibling is on the left. Undefined if the length is wrong. */
function siblingSides(node: number, last: number, steps: number): ('left' | 'right')[] | undefined {
  const sides: ('left' | 'right')[] = [];
  for (; last > 0; node = half(node), last = half(last)) {
    if (isOdd(node)) sides.push('left');
    else if (node < last) sides.push('right');
  }
  return sides.length === steps ? sides : undefined;
}

export interface Inclusion {
  /** From 0: receipt `seq` is leaf `seq - 1`. */
  readonly index: number;
  readonly size: number;
  /** As `leafHash` gives it. */
  readonly leaf: string;
  readonly proof: readonly string[];
  readonly root: string;
}

export function verifyInclusion(sha256: Sha256, { index, size, leaf, proof, root }: Inclusion): boolean {
  if (![index, size].every(Number.isSafeInteger) || index < 0 || index >= size) return false;
  const sides = siblingSides(index, size - 1, proof.length);
  if (!sides || ![leaf, ...proof].every(isHash)) return false;
  let hash = leaf;
  for (const [step, sibling] of proof.entries()) {
    hash = sides[step] === 'left' ? nodeHash(sha256, sibling, hash) : nodeHash(sha256, hash, sibling);
  }
  return hash === root;
}

export interface Consistency {
  readonly from: { readonly size: number; readonly root: string };
  readonly to: { readonly size: number; readonly root: string };
  readonly proof: readonly string[];
}

/** Whether the tree `to` begins with the tree `from`. */
export function verifyConsistency(sha256: Sha256, { from, to, proof }: Consistency): boolean {
  if (![from.size, to.size].every(Number.isSafeInteger) || from.size < 0 || from.size > to.size) return false;
  if (![from.root, to.root, ...proof].every(isHash)) return false;
  if (from.size === to.size) return proof.length === 0 && from.root === to.root;
  if (from.size === 0) return proof.length === 0 && from.root === treeHash(sha256, []);

  let node = from.size - 1;
  let last = to.size - 1;
  while (isOdd(node)) [node, last] = [half(node), half(last)];
  // An old tree that is a whole subtree of the new one is left out of the proof.
  const [start, ...path] = node === 0 ? [from.root, ...proof] : proof;
  const sides = siblingSides(node, last, path.length);
  if (start === undefined || !sides) return false;

  let oldRoot = start;
  let newRoot = start;
  for (const [step, sibling] of path.entries()) {
    if (sides[step] === 'left') {
      oldRoot = nodeHash(sha256, sibling, oldRoot);
      newRoot = nodeHash(sha256, sibling, newRoot);
    } else {
      newRoot = nodeHash(sha256, newRoot, sibling);
    }
  }
  return oldRoot === from.root && newRoot === to.root;
}
