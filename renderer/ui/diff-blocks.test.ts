import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffBlocks } from './diff-blocks.ts';

const sideOf = (blocks, side) =>
  blocks
    .map((block) => (block.kind === 'same' ? block.text : block[side].map(({ text }) => text).join('')))
    .join('');

test('a diff shows both texts whole', () => {
  const text = fc
    .array(fc.constantFrom('a', 'b', 'cat', ' ', '\n', '用户', '🙂'), { maxLength: 30 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const blocks = diffBlocks(before, after);
      expect([sideOf(blocks, 'before'), sideOf(blocks, 'after')]).toEqual([before, after]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('only the words that differ are marked', () => {
  const [same, changed] = diffBlocks('Hosts\nthree in all', 'Hosts\nfour in all');
  expect(same).toEqual({ kind: 'same', text: 'Hosts\n' });
  expect(changed.after.filter((piece) => piece.changed)).toEqual([{ text: 'four', changed: true }]);
});

test('texts with too many differences are shown whole', () => {
  const lines = (word) => Array.from({ length: 5000 }, (_, n) => `${word} ${n}`).join('\n');
  expect(diffBlocks(lines('old'), lines('new'))).toEqual([
    {
      kind: 'changed',
      before: [{ text: lines('old'), changed: false }],
      after: [{ text: lines('new'), changed: false }],
    },
  ]);
});
