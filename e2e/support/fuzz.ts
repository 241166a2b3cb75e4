import fc from 'fast-check';

/** Damaged copies of `sample`: up to six cuts, repeats, overwritten bytes and insertions of one of `pieces`. */
export function mutationsOf(sample, pieces) {
  const edit = fc.record({
    kind: fc.constantFrom('cut', 'repeat', 'overwrite', 'insert', 'insert', 'truncate'),
    place: fc.nat(1_000_000),
    length: fc.integer({ min: 1, max: 12 }),
    byte: fc.nat(255),
    piece: fc.constantFrom(...pieces),
  });
  return fc
    .array(edit, { minLength: 1, maxLength: 6 })
    .map((edits) => edits.reduce(apply, Buffer.from(sample)));
}

function apply(bytes, { kind, place, length, byte, piece }) {
  const at = place % (bytes.length + 1);
  const [head, tail] = [bytes.subarray(0, at), bytes.subarray(at)];
  const rest = {
    cut: [tail.subarray(length)],
    repeat: [tail.subarray(0, length), tail],
    overwrite: [Buffer.of(byte), tail.subarray(1)],
    insert: [Buffer.from(piece), tail],
    truncate: [],
  }[kind];
  return Buffer.concat([head, ...rest]);
}

const VALUE = /(?<=[:[,] ?)(?:"[^"]*"(?!:)|\d+|\[[^[\]]*\]|\{[^{}]*\})/g;
const ODD = [
  'null',
  'true',
  '-1',
  '1e300',
  '0.5',
  '""',
  '"__proto__"',
  '[]',
  '[null]',
  '[[1]]',
  '{}',
  '{"a":null}',
];

/** Copies of a JSON `sample` that still parse, with up to three values of a sort that isn't expected there. */
export function oddValuesIn(sample) {
  function swap(text, [place, odd]) {
    const values = [...text.matchAll(VALUE)];
    const { 0: old = '', index = 0 } = values[place % values.length] ?? {};
    return text.slice(0, index) + odd + text.slice(index + old.length);
  }
  const swaps = fc.array(fc.tuple(fc.nat(1000), fc.constantFrom(...ODD)), { minLength: 1, maxLength: 3 });
  return swaps.map((all) => Buffer.from(all.reduce(swap, sample)));
}

/** The same cases every time. FUZZ_SEED and FUZZ_TIMES try others, and more. */
export const fuzzing = (numRuns) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.FUZZ_TIMES ?? 1),
  unbiased: true,
});
