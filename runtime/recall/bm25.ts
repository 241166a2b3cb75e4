import { withRoom } from './columns.ts';
import type { QueryTerms } from './terms.ts';

const COUNT_BITS = 6;
const MOST_REPEATS = 2 ** COUNT_BITS - 1;

export interface Bm25Options {
  /** How slowly repeats of a term stop counting. */
  readonly k1: number;
  /** How much a long document is marked down, from 0 to 1. */
  readonly b: number;
}

/** The documents that hold one term, newest first, and what it adds to the score of each. */
export interface TermMatches {
  readonly term: string;
  readonly weight: number;
  readonly documents: Uint32Array;
  readonly shares: Float32Array;
}

export interface Matches {
  /** By document number; 0 where no term matches. */
  readonly scores: Float32Array;
  readonly terms: readonly TermMatches[];
}

/** What a term adds to a document's score. */
export function shareOf({ documents, shares }: TermMatches, document: number): number {
  let [low, high] = [0, documents.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((documents[middle] ?? 0) > document) low = middle + 1;
    else high = middle;
  }
  return documents[low] === document ? (shares[low] ?? 0) : 0;
}

/**
 * A BM25 index over documents that it numbers from 0; a number is never used twice. Each term leads to a
 * chain of postings, newest first, at eight bytes a posting.
 */
export class Bm25 {
  /** Each term's place in `#heads`, which has its newest posting. */
  readonly #terms = new Map<string, number>();
  #heads = new Uint32Array(0);
  #placed = 0;
  /**
   * Two numbers for each, side by side to spare a cache miss: a document's number with the term's count in it,
   * and where the next posting of the chain starts. Posting 0 ends every chain.
   */
  #postings = new Uint32Array(0);
  #used = 2;
  /** The first posting of the document that is being added. */
  #first = 2;
  /** 0 for a removed document. */
  #lengths = new Uint32Array(0);
  #numbered = 0;
  #live = 0;
  #totalLength = 0;

  constructor(private readonly options: Bm25Options = { k1: 1.2, b: 0.75 }) {}

  get size(): number {
    return this.#live;
  }

  /** Returns the document's number. `labels` can be looked up like terms, and don't add to its length. */
  add(terms: readonly string[], labels: readonly string[] = []): number {
    return this.addPlaced(
      terms.map((term) => this.placeOf(term)),
      labels,
    );
  }

  /** The number that stands for a term in `addPlaced`, until the next `sweep`. */
  placeOf(term: string): number {
    return this.#terms.get(term) ?? this.#place(term);
  }

  addPlaced(terms: readonly number[], labels: readonly string[]): number {
    const document = this.#numbered++;
    const length = Math.max(1, terms.length);
    this.#lengths = withRoom(this.#lengths, this.#numbered);
    this.#lengths[document] = length;
    this.#totalLength += length;
    this.#live += 1;
    this.#postings = withRoom(this.#postings, this.#used + 2 * (terms.length + labels.length));
    this.#first = this.#used;
    for (const term of terms) this.#post(term, document);
    for (const label of labels) this.#post(this.placeOf(label), document);
    return document;
  }

  /** It no longer matches. Its terms stay in RAM until `sweep`. */
  remove(document: number): void {
    const length = this.#lengths[document];
    if (!length) return;
    this.#lengths[document] = 0;
    this.#totalLength -= length;
    this.#live -= 1;
  }

  /** Wipes removed documents' postings of these terms, and each term that only they had. */
  sweep(terms: Iterable<string> = this.#terms.keys()): void {
    for (const term of terms) {
      const place = this.#terms.get(term);
      if (place === undefined) continue;
      let last = 0;
      for (let posting = this.#headOf(term); posting !== 0; ) {
        const next = this.#postings[posting + 1] ?? 0;
        this.#postings[posting + 1] = 0;
        if (this.#lengths[this.#documentOf(posting)]) {
          this.#postings[last + 1] = posting;
          last = posting;
        } else this.#postings[posting] = 0;
        posting = next;
      }
      // Posting 0 stood in for the head while the chain was linked again.
      this.#heads[place] = last && (this.#postings[1] ?? 0);
      if (last === 0) this.#terms.delete(term);
    }
  }

  /** Whether the term is in RAM, even if only for a removed document. */
  holds(term: string): boolean {
    return this.#terms.has(term);
  }

  /** The documents that have a term or label, newest first. */
  *documentsWith(term: string): Generator<number> {
    for (let posting = this.#headOf(term); posting !== 0; posting = this.#postings[posting + 1] ?? 0) {
      if (this.#lengths[this.#documentOf(posting)]) yield this.#documentOf(posting);
    }
  }

  match(query: QueryTerms): Matches {
    const { k1, b } = this.options;
    const scores = new Float32Array(this.#numbered);
    const terms: TermMatches[] = [];
    const scratch = new Uint32Array(this.#live);
    const perLength = (k1 * b * this.#live) / this.#totalLength;
    const lengths = this.#lengths;
    for (const [term, weight] of query) {
      const found = this.#collect(term, scratch);
      if (found === 0) continue;
      const rarity = weight * (k1 + 1) * Math.log(1 + (this.#live - found + 0.5) / (found + 0.5));
      const documents = new Uint32Array(found);
      const shares = new Float32Array(found);
      for (let index = 0; index < found; index++) {
        const match = scratch[index] ?? 0;
        const document = match >>> COUNT_BITS;
        const count = match & MOST_REPEATS;
        const share = (rarity * count) / (count + k1 * (1 - b) + perLength * (lengths[document] ?? 0));
        documents[index] = document;
        shares[index] = share;
        scores[document] = (scores[document] ?? 0) + share;
      }
      terms.push({ term, weight, documents, shares });
    }
    return { scores, terms };
  }

  #collect(term: string, into: Uint32Array): number {
    const [postings, lengths] = [this.#postings, this.#lengths];
    let found = 0;
    for (let posting = this.#headOf(term); posting !== 0; posting = postings[posting + 1] ?? 0) {
      const match = postings[posting] ?? 0;
      if (lengths[match >>> COUNT_BITS]) into[found++] = match;
    }
    return found;
  }

  #documentOf(posting: number): number {
    return (this.#postings[posting] ?? 0) >>> COUNT_BITS;
  }

  #headOf(term: string): number {
    const place = this.#terms.get(term);
    return place === undefined ? 0 : (this.#heads[place] ?? 0);
  }

  #place(term: string): number {
    // The key is copied, since a substring would keep the whole text that it was cut from in RAM.
    this.#terms.set(structuredClone(term), this.#placed);
    this.#heads = withRoom(this.#heads, this.#placed + 1);
    return this.#placed++;
  }

  #post(place: number, document: number): void {
    const head = this.#heads[place] ?? 0;
    if (head >= this.#first) {
      const match = this.#postings[head] ?? 0;
      if ((match & MOST_REPEATS) < MOST_REPEATS) this.#postings[head] = match + 1;
      return;
    }
    const posting = this.#used;
    this.#used += 2;
    this.#postings[posting] = (document << COUNT_BITS) | 1;
    this.#postings[posting + 1] = head;
    this.#heads[place] = posting;
  }
}
