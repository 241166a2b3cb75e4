import { fold } from '../../shared/text.ts';
import { inService, type Memory, type Version } from '../memories/memory.ts';
import { Bm25 } from './bm25.ts';
import { termNumberer, termsOf } from './terms.ts';

/** A memory in the index. One that isn't in service only keeps its place among its neighbours. */
export interface Entry {
  readonly memory: Memory;
  version: Version | undefined;
  /** Its number in the BM25 index, while it has a version. */
  document: number;
  /** When it happened, or else when it was written. */
  time: number;
  /** The memories written just before and after it in its session. */
  previous: Entry | undefined;
  next: Entry | undefined;
}

/** An attribute that is text, as a task type, a tool and a condition are. */
export function textAttribute({ content }: Version, name: string): string | undefined {
  const value = content.attributes?.[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export const timeOf = ({ content, at }: Version): number =>
  content.occurredAt ? Date.parse(content.occurredAt) : at;

/** No term holds a space, so a label is never taken for one. */
export const label = (name: 'taskType' | 'tool', value: string): string => `${name} ${fold(value)}`;

const subjectLabel = (subject: string) => `subject ${termsOf(subject).join(' ')}`;

/** Only a rule is found by its task type or tool alone. */
function labelsOf({ kind }: Memory, version: Version): string[] {
  const labels = version.content.subjects?.map(subjectLabel) ?? [];
  if (kind !== 'rule') return labels;
  for (const name of ['taskType', 'tool'] as const) {
    const value = textAttribute(version, name);
    if (value !== undefined) labels.push(label(name, value));
  }
  return labels;
}

export function searchableText(version: Version): string {
  const { text, path, subjects } = version.content;
  if (!path && !subjects && !version.content.attributes) return text;
  const condition = textAttribute(version, 'condition') ?? '';
  const extras = [path ?? '', ...(subjects ?? []), condition].filter((extra) => !text.includes(extra));
  return [text, ...extras].join('\n');
}

/** The words of one space's memories, and the order of its sessions. */
export class SpaceIndex {
  readonly words = new Bm25({ k1: 1, b: 0.3 });
  /** By document number. */
  readonly served: (Entry | undefined)[] = [];
  readonly #entries = new Map<Memory, Entry>();
  readonly #toSweep = new Set<string>();
  readonly #lastOfSession = new Map<string, Entry>();

  /** `memories` come oldest first. */
  constructor(memories: Iterable<Memory>) {
    const placesOf = termNumberer((term) => this.words.placeOf(term));
    for (const memory of memories) this.#update(memory, placesOf);
  }

  entryOf(memory: Memory): Entry | undefined {
    return this.#entries.get(memory);
  }

  /** Whether these words are the subject of a memory in service. */
  isSubject(words: string): boolean {
    return termsOf(words).length > 0 && !this.words.documentsWith(subjectLabel(words)).next().done;
  }

  update(memory: Memory): void {
    this.#update(memory, (text) => termsOf(text).map((term) => this.words.placeOf(term)));
  }

  #update(memory: Memory, placesOf: (text: string) => number[]): void {
    const entry = this.#entries.get(memory) ?? this.#append(memory);
    const version = inService(memory);
    if (version === entry.version) return;
    this.#withdraw(entry);
    if (!version) return;
    entry.version = version;
    entry.time = timeOf(version);
    entry.document = this.words.addPlaced(placesOf(searchableText(version)), labelsOf(memory, version));
    this.served[entry.document] = entry;
  }

  /** Follow the last removal of a purge with `sweep`. */
  remove(memory: Memory): void {
    const entry = this.#entries.get(memory);
    if (!entry) return;
    this.#withdraw(entry);
    this.#entries.delete(memory);
    for (const version of memory.versions) {
      for (const term of [...termsOf(searchableText(version)), ...labelsOf(memory, version)])
        this.#toSweep.add(term);
    }
    const { previous, next } = entry;
    if (previous) previous.next = next;
    if (next) next.previous = previous;
    const { session } = memory.versions[0];
    if (next || session === undefined) return;
    if (previous) this.#lastOfSession.set(session, previous);
    else this.#lastOfSession.delete(session);
  }

  /** Leaves nothing of the removed memories, in any of their versions. */
  sweep(): void {
    this.words.sweep(this.#toSweep);
    this.#toSweep.clear();
  }

  #append(memory: Memory): Entry {
    const { session } = memory.versions[0];
    const previous = session === undefined ? undefined : this.#lastOfSession.get(session);
    const entry: Entry = { memory, version: undefined, document: -1, time: 0, previous, next: undefined };
    if (previous) previous.next = entry;
    if (session !== undefined) this.#lastOfSession.set(session, entry);
    this.#entries.set(memory, entry);
    return entry;
  }

  #withdraw(entry: Entry): void {
    if (!entry.version) return;
    this.words.remove(entry.document);
    this.served[entry.document] = undefined;
    entry.version = undefined;
    entry.document = -1;
  }
}
