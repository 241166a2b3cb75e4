import { useState } from 'react';
import { excerpt } from '../../shared/text.ts';
import { Button } from './button.tsx';
import { formatNumber } from './format.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const HIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]|[\u{e0000}-\u{e007f}]/gu;

/** Spells out characters that would hide or reorder text, so that a person reads what a model reads. */
export const revealHidden = (text: string): string =>
  text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `‹U+${code.toString(16).toUpperCase().padStart(4, '0')}›`;
  });

/** What a user or an agent wrote, on one line that is cut to fit. */
export function UserLine({ text, grow }: { text: string; grow?: boolean }) {
  const line = revealHidden(excerpt(text));
  return (
    <bdi className={`user-line truncate ${grow ? 'grow' : ''}`} title={line}>
      {line}
    </bdi>
  );
}

const MORE_AT_ONCE = 100_000;

/** What a user or an agent wrote, with its line breaks. A long text is shown a part at a time. */
export function UserText({ text, mono, limit = 2000 }: { text: string; mono?: boolean; limit?: number }) {
  const [extra, setExtra] = useState(0);
  const left = text.length - limit - extra;
  return (
    <div>
      <div className={mono ? 'user-text mono' : 'user-text'}>
        {revealHidden(excerpt(text, limit + extra))}
      </div>
      {left > 0 && (
        <Button variant="link" onPress={() => setExtra(extra + MORE_AT_ONCE)}>
          Show more ({formatNumber(left)} characters left)
        </Button>
      )}
    </div>
  );
}
