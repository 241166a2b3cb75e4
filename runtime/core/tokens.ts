import { clearMergeCache, countTokens as count } from 'gpt-tokenizer/encoding/o200k_base';

export const TOKENIZER = 'o200k_base';

/** `<|endoftext|>` in a user's text is text like any other. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };

export const countTokens = (text: string): number => count(text, AS_TEXT);

/** The tokenizer remembers the words that it has seen, which a purge must reach. */
export const forgetTokenized = (): void => clearMergeCache();
