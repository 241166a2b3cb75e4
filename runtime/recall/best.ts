export interface Scored<T> {
  readonly item: T;
  readonly score: number;
}

/** Keeps the best few of very many. Of equal scores, the first offered wins. */
export class Best<T> {
  /** A score must pass this to have a chance: check it before doing any work for an offer. */
  threshold = Number.NEGATIVE_INFINITY;
  readonly #kept: Scored<T>[] = [];

  constructor(private readonly count: number) {}

  offer(item: T, score: number): void {
    if (score <= this.threshold) return;
    this.#kept.push({ item, score });
    if (this.#kept.length >= 2 * this.count) this.#trim();
  }

  /** Best first. */
  take(): Scored<T>[] {
    this.#trim();
    return this.#kept;
  }

  #trim(): void {
    this.#kept.sort((a, b) => b.score - a.score);
    this.#kept.splice(this.count);
    this.threshold = this.#kept[this.count - 1]?.score ?? this.threshold;
  }
}
