export const WIDTH = 384;

/** Stands in for an embedding model, at next to no cost. Texts that share words come out alike. */
export function standInVector(text) {
  const vector = new Array(WIDTH).fill(0);
  for (const part of text.toLowerCase().split(/\W+/)) {
    let hash = 17;
    for (let at = 0; at < part.length; at++) hash = Math.imul(hash, 31) + part.charCodeAt(at);
    for (let spread = 0; spread < 24; spread++) {
      hash = Math.imul(hash ^ (hash >>> 15), 2_246_822_519) + spread;
      vector[(hash >>> 1) % WIDTH] += hash & 1 ? 1 : -1;
    }
  }
  return vector;
}
