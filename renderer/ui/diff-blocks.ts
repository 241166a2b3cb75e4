import { diffLines, diffWordsWithSpace } from 'diff';

export interface Piece {
  readonly text: string;
  readonly changed: boolean;
}

export type Block =
  | { readonly kind: 'same'; readonly text: string }
  | { readonly kind: 'changed'; readonly before: readonly Piece[]; readonly after: readonly Piece[] };

/** Past this many edits the search gets slow, and the two texts are shown whole. */
const limit = { maxEditLength: 500 };
const LONGEST_BY_WORD = 20_000;

const whole = (text: string): Piece[] => (text ? [{ text, changed: false }] : []);

function changedBlock(before: string, after: string): Block {
  const isComparable = before !== '' && after !== '' && before.length + after.length <= LONGEST_BY_WORD;
  const words = isComparable ? diffWordsWithSpace(before, after, limit) : undefined;
  if (!words) return { kind: 'changed', before: whole(before), after: whole(after) };
  return {
    kind: 'changed',
    before: words
      .filter((word) => !word.added)
      .map(({ value, removed }) => ({ text: value, changed: removed })),
    after: words.filter((word) => !word.removed).map(({ value, added }) => ({ text: value, changed: added })),
  };
}

/** Runs of equal and of changed lines; within a changed run, the words that differ. */
export function diffBlocks(before: string, after: string): Block[] {
  const lines = diffLines(before, after, limit);
  if (!lines) return [changedBlock(before, after)];
  const blocks: Block[] = [];
  for (const [index, { value, added, removed }] of lines.entries()) {
    const next = lines[index + 1];
    if (removed) blocks.push(changedBlock(value, next?.added ? next.value : ''));
    else if (!added) blocks.push({ kind: 'same', text: value });
    else if (!lines[index - 1]?.removed) blocks.push(changedBlock('', value));
  }
  return blocks;
}
