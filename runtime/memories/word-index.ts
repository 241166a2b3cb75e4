import { fold } from '../../shared/text.ts';
import { Column } from '../ledger/column.ts';

const END = 0;
const [UNTRIED, HOLDS, LACKS] = [0, 1, 2];

export const wordsOf = (text: string): string[] => fold(text).match(/\S+/g) ?? [];

/**
 * Numbered texts as lists of word numbers. What a person types has no space in it once it is split, so it
 * is in a text only if it is in one of its words, and each distinct word needs trying only once.
 */
export class WordIndex {
  readonly #numbers = new Map<string, number>();
  readonly #words = [''];
  /** One list after another, each closed by `END`. */
  readonly #lists = new Column();
  /** Where each row's list starts, or 0 while it has none. */
  readonly #starts = new Column();

  constructor() {
    this.#lists.push(END);
  }

  has(row: number): boolean {
    return this.#starts.get(row) > 0;
  }

  set(row: number, text: string): void {
    this.#starts.set(row, this.#lists.length);
    for (const word of wordsOf(text)) this.#lists.push(this.#numbers.get(word) ?? this.#learn(word));
    this.#lists.push(END);
  }

  /** The row's words stay in RAM, so after a purge the whole index must go. */
  unset(row: number): void {
    this.#starts.set(row, 0);
  }

  /** Tells whether a row that the index has holds `part`, which is folded. Good until the next `set`. */
  testFor(part: string): (row: number) => boolean {
    const [lists, starts, words] = [this.#lists, this.#starts, this.#words];
    const tried = new Uint8Array(words.length);
    return (row) => {
      for (let at = starts.get(row), word = lists.get(at); word !== END; word = lists.get(++at)) {
        if (tried[word] === UNTRIED) tried[word] = words[word]?.includes(part) ? HOLDS : LACKS;
        if (tried[word] === HOLDS) return true;
      }
      return false;
    };
  }

  #learn(word: string): number {
    // A substring would keep the whole text that it was cut from in RAM.
    const own = structuredClone(word);
    this.#numbers.set(own, this.#words.length);
    return this.#words.push(own) - 1;
  }
}
