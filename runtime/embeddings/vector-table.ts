import { Best, type Scored } from '../recall/best.ts';
import { withRoom } from '../recall/columns.ts';
import { dot } from './embedder.ts';

/** How many of the rows that look nearest by their signs are then compared in full. */
const SHORTLIST = 1000;
const SAMPLE_EVERY = 37;
const NO_FLOOR = Number.NEGATIVE_INFINITY;

/** A byte for each dimension. Only the direction is kept. */
export function quantize(vector: Float32Array): Int8Array {
  const scale = 127 / vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return Int8Array.from(vector, (value) => Math.round(value * scale));
}

/** For each byte of a row's signs, and each value of it: the sum of the query's dimensions that it marks. */
function signSums(query: Float32Array, bytes: number): Float32Array {
  const sums = new Float32Array(bytes * 256);
  for (let byte = 0; byte < bytes; byte++) {
    for (let value = 1; value < 256; value++) {
      const bit = 31 - Math.clz32(value);
      sums[byte * 256 + value] =
        (sums[byte * 256 + (value ^ (1 << bit))] ?? 0) + (query[byte * 8 + bit] ?? 0);
    }
  }
  return sums;
}

/** An estimate that about half as many again as `count` rows pass, by a sample. It spares sorting the rest. */
function floorFor(estimates: Float32Array, count: number): number {
  const sample = new Float32Array(Math.floor(estimates.length / SAMPLE_EVERY));
  for (let at = 0; at < sample.length; at++) sample[at] = estimates[at * SAMPLE_EVERY] ?? 0;
  return sample.sort().at(-Math.ceil((1.5 * count) / SAMPLE_EVERY)) ?? NO_FLOOR;
}

/** Vectors of one width, by key, with a search for the nearest by cosine. */
export class VectorTable<Key> {
  readonly #rows = new Map<Key, number>();
  readonly #keys: Key[] = [];
  readonly #signBytes: number;
  #values = new Int8Array(0);
  #signs = new Int8Array(0);
  #lengths = new Float32Array(0);
  /** A context searches once for each tier, with one query. */
  #estimates = new WeakMap<Float32Array, Float32Array>();

  constructor(private readonly width: number) {
    this.#signBytes = 4 * Math.ceil(width / 32);
  }

  get size(): number {
    return this.#keys.length;
  }

  set(key: Key, values: Int8Array): void {
    const row = this.#rows.get(key) ?? this.#keys.push(key) - 1;
    this.#rows.set(key, row);
    this.#values = withRoom(this.#values, this.size * this.width);
    this.#signs = withRoom(this.#signs, this.size * this.#signBytes);
    this.#lengths = withRoom(this.#lengths, this.size);
    this.#write(row, values);
  }

  /** The last row takes its place, and nothing of it is left. */
  delete(key: Key): void {
    const row = this.#rows.get(key);
    if (row === undefined) return;
    const lastRow = this.size - 1;
    const lastKey = this.#keys.pop() ?? key;
    this.#write(row, this.#valuesOf(lastRow));
    this.#write(lastRow, new Int8Array(this.width));
    if (row < lastRow) this.#keys[row] = lastKey;
    this.#rows.set(lastKey, row);
    this.#rows.delete(key);
  }

  /** Of length 1. */
  get(key: Key): Float32Array | undefined {
    const row = this.#rows.get(key);
    if (row === undefined) return undefined;
    const length = this.#lengths[row] ?? 1;
    return new Float32Array(this.#valuesOf(row)).map((value) => value / length);
  }

  /** `query` is of length 1. */
  cosine(key: Key, query: Float32Array): number | undefined {
    const row = this.#rows.get(key);
    return row === undefined ? undefined : this.#cosine(row, query);
  }

  /** Best first. It is exact up to a thousand rows, and close to it beyond. */
  nearest(query: Float32Array, limit: number, allowed: (key: Key) => boolean): Scored<Key>[] {
    const estimates = this.#estimate(query);
    const count = Math.max(SHORTLIST, limit);
    const floor = floorFor(estimates, count);
    let shortlist = this.#shortlist(estimates, count, floor, allowed);
    if (shortlist.length < count && floor > NO_FLOOR)
      shortlist = this.#shortlist(estimates, count, NO_FLOOR, allowed);
    const best = new Best<Key>(limit);
    for (const { item: row } of shortlist) best.offer(this.#keys[row] as Key, this.#cosine(row, query));
    return best.take();
  }

  #shortlist(estimates: Float32Array, count: number, floor: number, allowed: (key: Key) => boolean) {
    const rows = new Best<number>(count);
    rows.threshold = floor;
    for (let row = estimates.length - 1; row >= 0; row--) {
      const estimate = estimates[row] ?? 0;
      if (estimate > rows.threshold && allowed(this.#keys[row] as Key)) rows.offer(row, estimate);
    }
    return rows.take();
  }

  #estimate(query: Float32Array): Float32Array {
    const known = this.#estimates.get(query);
    if (known) return known;
    const estimates = new Float32Array(this.size);
    if (this.size <= SHORTLIST) return estimates;
    const words = this.#signBytes / 4;
    const signs = new Int32Array(this.#signs.buffer, 0, this.size * words);
    const sums = signSums(query, this.#signBytes);
    for (let row = 0, at = 0; row < estimates.length; row++) {
      let sum = 0;
      // Four bytes at a time, in the little-endian order of every platform that Chromium runs on.
      for (let base = 0; base < words * 1024; base += 1024) {
        const word = signs[at++] ?? 0;
        const low = (sums[base + (word & 0xff)] ?? 0) + (sums[base + 256 + ((word >>> 8) & 0xff)] ?? 0);
        const high =
          (sums[base + 512 + ((word >>> 16) & 0xff)] ?? 0) + (sums[base + 768 + (word >>> 24)] ?? 0);
        sum += low + high;
      }
      estimates[row] = sum;
    }
    this.#estimates.set(query, estimates);
    return estimates;
  }

  #cosine(row: number, query: Float32Array): number {
    const { width } = this;
    const values = this.#values;
    let sum = 0;
    for (let index = 0; index < width; index++)
      sum += (query[index] ?? 0) * (values[row * width + index] ?? 0);
    return sum / (this.#lengths[row] || 1);
  }

  #valuesOf(row: number): Int8Array {
    return this.#values.subarray(row * this.width, (row + 1) * this.width);
  }

  #write(row: number, values: Int8Array): void {
    this.#estimates = new WeakMap();
    this.#values.set(values, row * this.width);
    this.#lengths[row] = Math.sqrt(dot(values, values));
    for (let byte = 0; byte < this.#signBytes; byte++) {
      let signs = 0;
      for (let bit = 0; bit < 8; bit++) signs |= Number((values[byte * 8 + bit] ?? 0) > 0) << bit;
      this.#signs[row * this.#signBytes + byte] = signs;
    }
  }
}
