export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Undefined for a text that isn't JSON. The parser's own error would quote the text. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The object or list that a text spells in JSON, or else the text. */
export const structureIn = (text: string): unknown =>
  (/^\s*[[{]/.test(text) ? parseJson(text) : undefined) ?? text;
