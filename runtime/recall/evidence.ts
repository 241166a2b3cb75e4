import { inService, type Memory } from '../memories/memory.ts';
import { Best } from './best.ts';
import type { Matches } from './bm25.ts';
import { literalScorer } from './query.ts';
import { allows, type Search, uses } from './search.ts';
import type { Entry } from './space-index.ts';

/** However many memories match, only this many by words and as many by meaning are ranked in full. */
const CANDIDATES = 100;
const SIMILARITY = {
  /** Up to here, texts have nothing to do with each other. */
  none: 0.1,
  /** From here, meaning alone finds a memory. */
  found: 0.15,
  /** From here, meaning alone puts it in a context. */
  relevant: 0.3,
  /** The best match counts in full only if it is this close. */
  full: 0.4,
};
/** The share of the best word score that a memory needs to be in a context on its words. */
const WORD_FLOOR = 0.2;
/** Like the 4 of "release 4.2", it turns up anywhere. */
const SMALL_NUMBER = /^\d{1,2}$/;

function matchWords(search: Search): Matches {
  const { index, query } = search;
  if (!uses(search, 'words')) return index.words.match(new Map());
  if (query.terms.size > 0) return index.words.match(query.terms);
  const literal = literalScorer(query.text);
  const scores = new Float32Array(index.served.length);
  for (let document = scores.length - 1, found = 0; document >= 0 && found < CANDIDATES; document--) {
    const entry = index.served[document];
    const score = entry?.version && allows(search, entry.memory) ? literal(entry.version.content.text) : 0;
    scores[document] = score;
    if (score === 1) found += 1;
  }
  return { scores, terms: [] };
}

/** What one query's words and meaning say of each memory on its own, from 0 to 1. */
export class Evidence {
  /** The memories that the words or the meaning found. */
  readonly found = new Set<Entry>();
  readonly #matches: Matches;
  readonly #vector: Float32Array | undefined;
  readonly #shares = new Map<Entry, Map<number, number>>();
  readonly #similarities = new Map<Memory, number | undefined>();
  #bestWords = Number.MIN_VALUE;
  #bestSimilarity = SIMILARITY.full;

  /** `priority` is a cheap guess, of at most 1, at what the other signals will make of a memory. */
  constructor(
    private readonly search: Search,
    priority: (entry: Entry) => number,
  ) {
    this.#matches = matchWords(search);
    this.#vector = uses(search, 'meaning') ? search.query.vector : undefined;
    const count = Math.max(CANDIDATES, search.limit);
    this.#findByWords(count, priority);
    this.#findByMeaning(count);
  }

  words(entry: Entry): number {
    return (this.#matches.scores[entry.document] ?? 0) / this.#bestWords;
  }

  meaning(entry: Entry): number {
    const excess = (this.#similarity(entry) ?? 0) - SIMILARITY.none;
    return Math.min(1, Math.max(0, excess) / (this.#bestSimilarity - SIMILARITY.none));
  }

  /** What the query's words would add to a memory's own if it and the others were one text. */
  wordsAround(entry: Entry, others: readonly Entry[]): number {
    if (others.length === 0) return 0;
    const best = new Map(this.#sharesOf(entry));
    let gain = 0;
    for (const other of others) {
      for (const [term, share] of this.#sharesOf(other)) {
        const before = best.get(term) ?? 0;
        if (share <= before) continue;
        gain += share - before;
        best.set(term, share);
      }
    }
    return gain / this.#bestWords;
  }

  /** The relevance floor. One commonplace word of a long query is not enough, nor one in another sense. */
  isRelevant(entry: Entry): boolean {
    const similarity = this.#similarity(entry);
    if (similarity !== undefined && similarity >= SIMILARITY.relevant) return true;
    const { query, index } = this.search;
    if (query.terms.size === 0) return this.#matches.scores[entry.document] === 1;
    const matched = [...this.#sharesOf(entry).keys()].flatMap((term) => this.#matches.terms[term] ?? []);
    const weight = matched.reduce((sum, term) => sum + term.weight, 0);
    const whole = [...query.terms.values()].reduce((sum, one) => sum + one, 0);
    const isStrong = this.words(entry) >= WORD_FLOOR;
    if (isStrong && weight >= whole / 2) return true;
    if (similarity !== undefined && similarity < SIMILARITY.none) return false;
    const telling = matched.filter(({ term }) => !SMALL_NUMBER.test(term));
    const rare = telling.filter(({ documents }) => documents <= Math.max(3, index.words.size / 10));
    return rare.length >= 2 || (isStrong && (rare.length > 0 || telling.length >= 2));
  }

  #findByWords(count: number, priority: (entry: Entry) => number): void {
    const { scores } = this.#matches;
    const { search } = this;
    const best = new Best<Entry>(count);
    best.threshold = 0;
    for (let document = scores.length - 1; document >= 0; document--) {
      const score = scores[document] ?? 0;
      if (score <= best.threshold) continue;
      const entry = search.index.served[document];
      if (!entry || !allows(search, entry.memory)) continue;
      this.#bestWords = Math.max(this.#bestWords, score);
      best.offer(entry, score * priority(entry));
    }
    for (const { item } of best.take()) this.found.add(item);
  }

  #findByMeaning(limit: number): void {
    if (!this.#vector) return;
    const { search } = this;
    const filter = (memory: Memory) => inService(memory) !== undefined && allows(search, memory);
    const nearest = search.meaning.similarTo(search.space, this.#vector, {
      limit,
      least: SIMILARITY.found,
      filter,
    });
    for (const { memory, similarity } of nearest) {
      const entry = search.index.entryOf(memory);
      if (entry) this.found.add(entry);
      this.#similarities.set(memory, similarity);
      this.#bestSimilarity = Math.max(this.#bestSimilarity, similarity);
    }
  }

  #similarity({ memory }: Entry): number | undefined {
    if (!this.#vector) return undefined;
    if (!this.#similarities.has(memory))
      this.#similarities.set(memory, this.search.meaning.between(this.#vector, memory));
    return this.#similarities.get(memory);
  }

  /** By each matching term's place among the query's. */
  #sharesOf(entry: Entry): Map<number, number> {
    const known = this.#shares.get(entry);
    if (known) return known;
    const shares = new Map<number, number>();
    this.#shares.set(entry, shares);
    if (this.words(entry) === 0) return shares;
    this.#matches.terms.forEach((term, place) => {
      const share = term.shareOf(entry.document);
      if (share > 0) shares.set(place, share);
    });
    return shares;
  }
}
