import { useState } from 'react';
import { excerpt } from '../../shared/text.ts';
import { Button } from './button.tsx';
import { formatNumber } from './format.ts';
import { revealHidden } from './reveal-hidden.ts';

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
