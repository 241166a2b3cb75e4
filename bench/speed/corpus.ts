// Seeded memories and queries.
import { seeded } from '../../e2e/support/episodes.ts';

const LENGTH = 200;
const VOCABULARY = 30_000;
const SYLLABLES = 'ba co di fen gal har in jo kel lum mar nor os pel qua ris sol tan ul ver wen yar'.split(
  ' ',
);
const COMMON =
  `the of and to in is for on with was after before when because every customer order invoice deploy
  service host backup ticket refund meeting report prefers needs failed moved asked weekly billing database queue
  release contract supplier payment address delivery manager review budget account migration`.split(/\s+/);

/** A word's frequency falls with its rank, as in a language. The commonest are English, the rest made up. */
function word(random) {
  const rank = Math.floor(5 * (VOCABULARY / 5) ** random()) - 5;
  const digits = [...rank.toString(SYLLABLES.length)];
  return COMMON[rank] ?? digits.map((digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)]).join('');
}

/** Memory number `n` is the same in every process and run. */
export function textOf(n) {
  const random = seeded(n + 1);
  let text = `Case ${n}:`;
  while (text.length < LENGTH - 5) text += ` ${word(random)}${random() < 0.08 ? ',' : ''}`;
  return `${text.replace(/,$/, '')}.`;
}

export const textsOf = (from, count) => Array.from({ length: count }, (_, offset) => textOf(from + offset));

/** Five words in a row from one of the first `size` memories, so that a search for substrings finds it too. */
export const queryOf = (n, size) =>
  textOf((n * 7919) % size)
    .split(' ')
    .slice(4, 9)
    .join(' ');
