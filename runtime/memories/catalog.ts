import type { searchMemories } from '../../shared/api/memories.ts';
import type { ParsedOf } from '../../shared/api/operation.ts';
import { seqOf } from '../../shared/ids.ts';
import { fold } from '../../shared/text.ts';
import { type Kind, type Status, type Tier, tierOf } from '../../shared/vocabulary.ts';
import type { Core } from '../core/core.ts';
import { Pace } from '../core/pace.ts';
import { Column } from '../ledger/column.ts';
import { FolderTree, tally } from './folder-tree.ts';
import { Memories } from './memories.ts';
import { countOlder, inService, type Memory, shown, statusOf } from './memory.ts';
import { WordIndex, wordsOf } from './word-index.ts';

export type Conditions = Omit<ParsedOf<typeof searchMemories>, 'space' | 'limit' | 'cursor'> & {
  readonly isServed?: boolean;
  readonly tier?: Tier;
};

/** What many memories have in common, so that a filter is tried once for them all. */
interface Group {
  readonly kind: Kind;
  readonly status: Status;
  readonly pinned: boolean;
  readonly author: string | undefined;
  readonly isServed: boolean;
}

type Test = (row: number, memory: Memory) => boolean;

function searchedText(memory: Memory): string {
  const { text, path = '', subjects = [] } = shown(memory).content;
  return [text, path, ...subjects].join(' ');
}

const admits = (wanted: Conditions, { kind, status, pinned, author, isServed }: Group) =>
  (wanted.kinds?.includes(kind) ?? true) &&
  (wanted.statuses?.includes(status) ?? true) &&
  (wanted.pinned ?? pinned) === pinned &&
  (wanted.author ?? author) === author &&
  (wanted.tier ?? tierOf(kind, pinned)) === tierOf(kind, pinned) &&
  (wanted.isServed ?? isServed) === isServed;

/**
 * One space's memories of every status, as rows of numbers, oldest first. A filter reads the numbers, which
 * is some fifty times faster than visiting the memories.
 */
export class Catalog {
  readonly folders = new FolderTree();
  readonly #memories: Memory[] = [];
  readonly #groups: Group[] = [];
  readonly #groupNumbers = new Map<string, number>();
  readonly #rows = { group: new Column(), folder: new Column(), tokens: new Column() };
  readonly #words = new WordIndex();
  /** The words of every row before this one have been read. */
  #readUpTo = 0;
  #reading: Promise<void> | undefined;

  constructor(memories: Iterable<Memory>) {
    for (const memory of memories) this.#file(this.#memories.push(memory) - 1, memory);
  }

  update(memory: Memory): void {
    const row = countOlder(this.#memories, memory.versions[0].seq);
    if (row < this.#memories.length) this.#tally(row, -1);
    this.#memories[row] = memory;
    this.#file(row, memory);
    this.#words.unset(row);
    this.#readUpTo = Math.min(this.#readUpTo, row);
  }

  /** Oldest first. */
  find(conditions: Conditions): Memory[] {
    const admitted = this.#groups.map((group) => admits(conditions, group));
    const tests = this.#testsFor(conditions);
    const [memories, groups] = [this.#memories, this.#rows.group];
    const found: Memory[] = [];
    for (let row = 0; row < memories.length; row++) {
      const memory = memories[row];
      if (memory && admitted[groups.get(row)] && passes(tests, row, memory)) found.push(memory);
    }
    return found;
  }

  /** Makes later searches for text fast. Until it is done they give the same answers, more slowly. */
  readWords(): Promise<void> {
    this.#reading ??= this.#readWords().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  /** Ends the reading of words, which would keep the catalog in RAM. */
  close(): void {
    this.#memories.length = 0;
  }

  async #readWords(): Promise<void> {
    const pace = new Pace();
    await pace.rest();
    while (this.#readUpTo < this.#memories.length) {
      const row = this.#readUpTo++;
      const memory = this.#memories[row];
      if (!memory || this.#words.has(row)) continue;
      this.#words.set(row, searchedText(memory));
      if (pace.isDue) await pace.rest();
    }
  }

  #testsFor({ path, unfiled, ids, subject, text = '' }: Conditions): Test[] {
    const { folder } = this.#rows;
    const tests: Test[] = [];
    if (unfiled) tests.push((row) => folder.get(row) === this.folders.root.number);
    if (path !== undefined) {
      const under = this.folders.under(path);
      tests.push((row) => under[folder.get(row)] === 1);
    }
    if (ids) {
      const wanted = new Set(ids.map((id) => countOlder(this.#memories, seqOf(id))));
      tests.push((row, { id }) => wanted.has(row) && ids.includes(id));
    }
    if (subject !== undefined)
      tests.push((_, memory) => shown(memory).content.subjects?.includes(subject) === true);
    const parts = [...new Set(wordsOf(text))].sort((a, b) => b.length - a.length);
    return parts.length > 0 ? [...tests, this.#holding(parts)] : tests;
  }

  #holding(parts: readonly string[]): Test {
    const indexed = parts.map((part) => this.#words.testFor(part));
    return (row, memory) => {
      if (this.#words.has(row)) return passes(indexed, row, memory);
      const text = fold(searchedText(memory));
      return parts.every((part) => text.includes(part));
    };
  }

  #file(row: number, memory: Memory): void {
    const { content, tokens } = shown(memory);
    this.#rows.group.set(row, this.#groupOf(memory));
    this.#rows.folder.set(row, this.folders.make(content.path ?? '').number);
    this.#rows.tokens.set(row, tokens);
    this.#tally(row, 1);
  }

  #tally(row: number, sign: 1 | -1): void {
    const folder = this.folders.all[this.#rows.folder.get(row)];
    const group = this.#groups[this.#rows.group.get(row)];
    if (folder && group) tally(folder, group.status, this.#rows.tokens.get(row), sign);
  }

  #groupOf(memory: Memory): number {
    const { kind, pinned } = memory;
    const [status, author, isServed] = [
      statusOf(memory),
      shown(memory).actor,
      inService(memory) !== undefined,
    ];
    const key = `${kind} ${status} ${pinned} ${author} ${isServed}`;
    if (!this.#groupNumbers.has(key)) {
      this.#groupNumbers.set(key, this.#groups.push({ kind, status, pinned, author, isServed }) - 1);
    }
    return this.#groupNumbers.get(key) ?? 0;
  }
}

function passes(tests: readonly Test[], row: number, memory: Memory): boolean {
  for (const test of tests) if (!test(row, memory)) return false;
  return true;
}

/** A space gets its catalog when it is first browsed, so that agents' writes pay nothing until then. */
export class Catalogs {
  readonly #catalogs = new Map<string, Catalog>();
  readonly #memories: Memories;

  constructor(core: Core) {
    this.#memories = core.use(Memories);
    this.#memories.changed.listen((memory) => this.#catalogs.get(memory.space)?.update(memory));
    // It holds words and paths, and is quick to make again.
    this.#memories.purged.listen(({ space }) => {
      this.#catalogs.get(space)?.close();
      this.#catalogs.delete(space);
    });
  }

  /** Don't keep it past an `await`: a purge replaces it. */
  of(space: string): Catalog {
    const catalog = this.#catalogs.get(space) ?? new Catalog(this.#memories.inSpace(space));
    this.#catalogs.set(space, catalog);
    return catalog;
  }
}
