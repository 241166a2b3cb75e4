import { expect, test } from 'vitest';
import { seeded } from '../../e2e/support/episodes.ts';
import { dot, toUnitLength } from './embedder.ts';
import { quantize, VectorTable } from './vector-table.ts';

test('past the shortlist, and after deletions, the nearest are those that comparing all would give', () => {
  const random = seeded(1);
  const vector = () => toUnitLength(Float32Array.from({ length: 100 }, () => random() - 0.5));
  const table = new VectorTable(100);
  const vectors = new Map(Array.from({ length: 4000 }, (_, key) => [key, vector()]));
  for (const [key, values] of vectors) table.set(key, quantize(values));
  for (let key = 3999; key >= 0; key -= 7) {
    table.delete(key);
    vectors.delete(key);
  }
  expect([table.size, table.get(3999)]).toEqual([vectors.size, undefined]);
  for (const allowed of [() => true, (key) => key % 50 === 0]) {
    const query = vector();
    const exact = [...vectors.keys()]
      .filter(allowed)
      .sort((a, b) => table.cosine(b, query) - table.cosine(a, query));
    const nearest = table.nearest(query, 10, allowed);
    expect(nearest.map(({ item }) => item)).toEqual(exact.slice(0, 10));
    for (const { item, score } of nearest) expect(score).toBeCloseTo(dot(vectors.get(item), query), 2);
  }
});
