import { useState } from 'react';
import { SHORTEST_PASSPHRASE } from '../../shared/api/people.ts';
import { TextField } from '../ui/index.ts';

/** A passphrase typed twice. `passphrase` is undefined until it is long enough and both agree. */
export function useNewPassphrase({ autoFocus = false, note = '', shortest = SHORTEST_PASSPHRASE } = {}) {
  const [first, setFirst] = useState('');
  const [second, setSecond] = useState('');
  const fields = (
    <>
      <TextField
        label="Passphrase"
        type="password"
        value={first}
        onChange={setFirst}
        autoFocus={autoFocus}
        description={`At least ${shortest} characters. ${note}`}
      />
      <TextField
        label="Once more"
        type="password"
        value={second}
        onChange={setSecond}
        error={first.startsWith(second) ? undefined : 'The two differ.'}
      />
    </>
  );
  const passphrase = first === second && first.length >= shortest ? first : undefined;
  return { fields, passphrase, isEmpty: first === '' && second === '' };
}
