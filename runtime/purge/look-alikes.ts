import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { excerpt } from '../../shared/text.ts';
import type { Core } from '../core/core.ts';
import { Meaning } from '../embeddings/meaning.ts';
import { Memories } from '../memories/memories.ts';
import { inService, type Memory, shown } from '../memories/memory.ts';
import { Recall } from '../recall/recall.ts';
import { termsOf } from '../recall/terms.ts';
import { Bodies } from './bodies.ts';
import type { Listed } from './closure.ts';
import { isUnit } from './items.ts';
import type { Evaluation } from './plans.ts';
import { Selector } from './selection.ts';
import { userStrings } from './strings.ts';

/** A text whose likes are sought, within its own space. */
interface Probe {
  readonly space: string;
  readonly text: string;
  readonly memory?: Memory;
}

const MOST_PROBES = 20;
const MOST_FOR_A_PROBE = 10;
const PROBE_LENGTH = 4000;
/** Memories out of service are in no index of words, so the newest of them are compared one by one. */
const MOST_UNINDEXED = 2000;
const LEAST_SIMILARITY = 0.6;
const LEAST_OVERLAP = 0.6;
const LEAST_SHARED_WORDS = 2;

const wordsOf = (text: string) => new Set(termsOf(excerpt(text, PROBE_LENGTH)));

/** The share of the shorter text's words that the longer one has too. */
function overlap(one: ReadonlySet<string>, other: ReadonlySet<string>): number {
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared < LEAST_SHARED_WORDS ? 0 : shared / Math.min(one.size, other.size);
}

/** Memories outside a plan that resemble something in it: by words, and by meaning if a model is at work. */
export class LookAlikes {
  readonly #memories: Memories;
  readonly #recall: Recall;
  readonly #meaning: Meaning;
  readonly #bodies: Bodies;
  readonly #selector: Selector;

  constructor(core: Core) {
    this.#memories = core.use(Memories);
    this.#recall = core.use(Recall);
    this.#meaning = core.use(Meaning);
    this.#bodies = core.use(Bodies);
    this.#selector = core.use(Selector);
  }

  /** The most alike first. */
  async of(evaluation: Evaluation, listed: ReadonlySet<string>): Promise<Listed[]> {
    const filter = ({ id }: Memory) => !listed.has(id);
    const found: { memory: Memory; likeness: number; why: 'words' | 'meaning' }[] = [];
    const unindexed = new Map<string, Memory[]>();
    for (const probe of await this.#probes(evaluation)) {
      await yieldToOthers();
      const outOfService = unindexed.get(probe.space) ?? this.#outOfService(probe.space).filter(filter);
      unindexed.set(probe.space, outOfService);
      const words = wordsOf(probe.text);
      for (const memory of [...(await this.#byWords(probe, filter)), ...outOfService]) {
        const likeness = overlap(wordsOf(shown(memory).content.text), words);
        if (likeness >= LEAST_OVERLAP) found.push({ memory, likeness, why: 'words' });
      }
      for (const { memory, similarity } of await this.#byMeaning(probe, filter)) {
        found.push({ memory, likeness: similarity, why: 'meaning' });
      }
    }
    return found
      .sort((a, b) => b.likeness - a.likeness)
      .flatMap(({ memory, why }) => this.#selector.listed([shown(memory).seq], why));
  }

  #outOfService(space: string): Memory[] {
    return [...this.#memories.inSpace(space)].filter((memory) => !inService(memory)).slice(-MOST_UNINDEXED);
  }

  async #byWords({ space, text }: Probe, filter: (memory: Memory) => boolean): Promise<Memory[]> {
    const query = await this.#recall.prepare(text);
    return this.#recall.search(space, query, { limit: MOST_FOR_A_PROBE, filter }).map(({ memory }) => memory);
  }

  async #byMeaning({ space, text, memory }: Probe, filter: (memory: Memory) => boolean) {
    const options = { limit: MOST_FOR_A_PROBE, least: LEAST_SIMILARITY, filter };
    return memory
      ? this.#meaning.similarTo(space, memory, options)
      : this.#meaning.similarToText(space, text, options);
  }

  /** The searched text and the plan's first items, memories before turns. */
  async #probes({ conditions, selection }: Evaluation): Promise<Probe[]> {
    const units = selection.destroy.filter((item) => isUnit(item.class) && item.class !== 'query');
    const memories = units.flatMap(({ id }) => this.#memories.get(id) ?? []).slice(0, MOST_PROBES);
    const probes: Probe[] = memories.map((memory) => ({
      space: memory.space,
      text: shown(memory).content.text,
      memory,
    }));
    const others = units.filter((item) => item.class !== 'memory').slice(0, MOST_PROBES - probes.length);
    for await (const page of this.#bodies.open(others.map(({ entry }) => entry))) {
      for (const { entry, body } of page) {
        probes.push({ space: entry.space ?? '', text: userStrings(entry.type, body)[0] ?? '' });
      }
    }
    const { space, text } = conditions;
    const spaces = space === undefined ? new Set(probes.map((probe) => probe.space)) : [space];
    if (text !== undefined) for (const one of spaces) probes.push({ space: one, text });
    return probes.map((probe) => ({ ...probe, text: excerpt(probe.text, PROBE_LENGTH) }));
  }
}
