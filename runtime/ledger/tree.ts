import { hash } from 'node:crypto';

const HASH = 32;
/** Nodes over fewer than 16 leaves are computed when needed, which almost halves the memory. */
const FIRST_KEPT_LEVEL = 4;
const LEVELS = [0, ...Array.from({ length: 31 - FIRST_KEPT_LEVEL }, (_, at) => at + FIRST_KEPT_LEVEL)];
const LEAF_PREFIX = Buffer.of(0);
const pair = Buffer.alloc(1 + 2 * HASH, 1);

/** Through a string, which takes half the time of having OpenSSL allocate a buffer for each hash. */
const sha256 = (bytes: Uint8Array): Buffer => Buffer.from(hash('sha256', bytes, 'binary'), 'binary');

export const leafHash = (header: Uint8Array): Buffer => sha256(Buffer.concat([LEAF_PREFIX, header]));

function nodeHash(left: Buffer, right: Buffer): Buffer {
  pair.set(left, 1);
  pair.set(right, 1 + HASH);
  return sha256(pair);
}

/** The largest power of two below `count`. */
const split = (count: number): number => 2 ** (31 - Math.clz32(count - 1));

/** An RFC 9162 Merkle tree. Leaves count from 0, and ranges leave out their end. */
export class Tree {
  size = 0;
  private readonly levels: Buffer[] = [];

  push(leaf: Buffer): void {
    this.store(0, this.size++, leaf);
    for (let level = FIRST_KEPT_LEVEL; this.size % 2 ** level === 0; level++) {
      const middle = this.size - 2 ** (level - 1);
      const node = nodeHash(this.range(this.size - 2 ** level, middle), this.range(middle, this.size));
      this.store(level, this.size / 2 ** level - 1, node);
    }
  }

  truncate(size: number): void {
    this.size = size;
  }

  leaf(index: number): Buffer {
    return this.nodes(0, index, index + 1);
  }

  root(size = this.size): Buffer {
    this.requireOrder(0, size);
    return size === 0 ? hash('sha256', '', 'buffer') : Buffer.from(this.range(0, size));
  }

  inclusionProof(index: number, size: number): Buffer[] {
    this.requireOrder(index, size);
    this.requireOrder(index + 1, size);
    const proof: Buffer[] = [];
    for (let [from, to] = [0, size]; to - from > 1; ) {
      const middle = from + split(to - from);
      proof.unshift(index < middle ? this.range(middle, to) : this.range(from, middle));
      [from, to] = index < middle ? [from, middle] : [middle, to];
    }
    return proof;
  }

  consistencyProof(oldSize: number, size: number): Buffer[] {
    this.requireOrder(oldSize, size);
    if (oldSize === 0) return [];
    const proof: Buffer[] = [];
    let [from, to] = [0, size];
    while (to !== oldSize) {
      const middle = from + split(to - from);
      proof.unshift(oldSize <= middle ? this.range(middle, to) : this.range(from, middle));
      [from, to] = oldSize <= middle ? [from, middle] : [middle, to];
    }
    return from === 0 ? proof : [this.range(from, to), ...proof];
  }

  /** Every node that growing from one size to another added. */
  save(from: number, to: number): Buffer {
    return Buffer.concat(LEVELS.map((level) => this.nodes(level, from >>> level, to >>> level)));
  }

  load(saved: Uint8Array, to: number): void {
    let offset = 0;
    for (const level of LEVELS) {
      const length = ((to >>> level) - (this.size >>> level)) * HASH;
      if (length > 0) this.store(level, this.size >>> level, saved.subarray(offset, offset + length));
      offset += length;
    }
    this.size = to;
  }

  private requireOrder(from: number, to: number): void {
    if (Number.isInteger(from) && Number.isInteger(to) && from >= 0 && from <= to && to <= this.size) return;
    throw new RangeError(`${from} to ${to} is outside a tree of ${this.size} leaves.`);
  }

  private range(from: number, to: number): Buffer {
    const count = to - from;
    const level = 31 - Math.clz32(count);
    if (count === 2 ** level && (level === 0 || level >= FIRST_KEPT_LEVEL)) {
      return this.nodes(level, from / count, to / count);
    }
    const middle = from + split(count);
    return nodeHash(this.range(from, middle), this.range(middle, to));
  }

  private nodes(level: number, from: number, to: number): Buffer {
    return this.levels[level]?.subarray(from * HASH, to * HASH) ?? Buffer.alloc(0);
  }

  private store(level: number, index: number, hashes: Uint8Array): void {
    let nodes = this.levels[level];
    const needed = index * HASH + hashes.length;
    if (!nodes || nodes.length < needed) {
      const grown = Buffer.alloc(needed * 2);
      nodes?.copy(grown);
      nodes = this.levels[level] = grown;
    }
    nodes.set(hashes, index * HASH);
  }
}
