import type { RecallSignal, RecallSignals } from '../../shared/api/recall.ts';
import type { Kind } from '../../shared/vocabulary.ts';
import type { Memory, Version } from '../memories/memory.ts';
import { Best } from './best.ts';
import { closeness, DAY_MS, tellsWhen } from './dates.ts';
import { literalScorer, type PreparedQuery } from './query.ts';
import { type Entry, label, labelsOf, type SpaceIndex, textAttribute } from './space-index.ts';
import { termsOf } from './terms.ts';

export interface SearchOptions {
  readonly limit: number;
  readonly kinds?: readonly Kind[];
  /** Of the task in hand. */
  readonly taskType?: string;
  /** The tools that the agent has just used, or is about to. */
  readonly tools?: readonly string[];
  readonly filter?: (memory: Memory) => boolean;
  readonly without?: readonly RecallSignal[];
}

export interface Hit {
  readonly memory: Memory;
  readonly version: Version;
  readonly score: number;
  /** Above the relevance floor. A context holds no others. */
  readonly relevant: boolean;
  /** Numbers only, so they may go in a receipt's header. */
  readonly signals: RecallSignals;
}

const CANDIDATES = 100;
const FLOOR = 0.25;

export function rank(index: SpaceIndex, query: PreparedQuery, options: SearchOptions, now: number): Hit[] {
  const { kinds, filter, taskType, tools = [] } = options;
  const allowed = ({ memory }: Entry) =>
    (!kinds || kinds.includes(memory.kind)) && (!filter || filter(memory));
  const literal = literalScorer(query.text);
  const scores =
    query.terms.size > 0
      ? index.words.score(query.terms)
      : Float32Array.from(index.served, (entry) =>
          entry?.version ? literal(entry.version.content.text) : 0,
        );
  const best = new Best<Entry>(Math.max(CANDIDATES, options.limit));
  let top = 0;
  for (let document = scores.length - 1; document >= 0; document--) {
    const score = scores[document] ?? 0;
    top = Math.max(top, score);
    const entry = score > 0 && score > best.threshold ? index.served[document] : undefined;
    if (entry && allowed(entry)) best.offer(entry, score);
  }
  const own = (entry: Entry | undefined) => (entry ? (scores[entry.document] ?? 0) / (top || 1) : 0);
  const typeLabel = taskType === undefined ? '' : label('taskType', taskType);
  const labels = [typeLabel, ...tools.map((tool) => label('tool', tool))];
  const candidates = new Set(best.take().flatMap(({ item }) => [item, item.previous, item.next]));
  for (const one of labels)
    for (const document of index.words.documentsWith(one)) candidates.add(index.served[document]);
  const named = (text = '') =>
    termsOf(text).length > 0 && termsOf(text).every((term) => query.terms.has(term));
  const hits: Hit[] = [];
  for (const entry of candidates) {
    if (!entry?.version || !allowed(entry)) continue;
    const { memory, version } = entry;
    const sameType = labelsOf(version).includes(typeLabel);
    const applies =
      named(textAttribute(version, 'condition')) || labelsOf(version).some((one) => labels.includes(one));
    const words = own(entry);
    const neighbours = 0.3 * (own(entry.previous) + own(entry.next));
    const condition = memory.kind === 'rule' && applies ? 1 : 0;
    const subject = version.content.subjects?.some(named) ? 2 : 1;
    const date = 1 + 2 * closeness(entry.time, query.periods);
    const answer = query.asksWhen && tellsWhen(version.content.text) ? 1.5 : 1;
    const decay = memory.kind === 'episode' && !sameType && now - entry.time > 7 * DAY_MS ? 0.5 : 1;
    const score = (words + neighbours + condition) * subject * date * answer * decay;
    const signals = { words, neighbours, condition, subject, date, answer, decay };
    if (score > 0) hits.push({ memory, version, score, signals, relevant: words + condition >= FLOOR });
  }
  return hits.sort((a, b) => b.score - a.score || b.version.seq - a.version.seq).slice(0, options.limit);
}
