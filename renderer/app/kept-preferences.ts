import { useEffect, useState } from 'react';
import { getPreferences, Preferences, setPreferences } from '../../shared/api/preferences.ts';
import { call } from '../data/index.ts';
import { preferences } from '../ui/preferences.ts';

/** One at a time, so that the last change is the one that stays. One that fails still holds in this window. */
function saveChanges(): () => void {
  let saving: Promise<unknown> = Promise.resolve();
  return preferences.subscribe(() => {
    saving = saving.then(() => call(setPreferences, preferences.get())).catch(() => undefined);
  });
}

/** Loads the person's preferences, and from then on saves them. Says whether they are in place. */
export function useKeptPreferences(): boolean {
  const [isLoaded, setLoaded] = useState(false);
  useEffect(() => {
    const stop = new AbortController();
    async function load() {
      const kept = await call(getPreferences, {}, { signal: stop.signal }).catch(() => Preferences.parse({}));
      if (stop.signal.aborted) return;
      preferences.set(kept);
      stop.signal.addEventListener('abort', saveChanges());
      setLoaded(true);
    }
    void load();
    return () => stop.abort();
  }, []);
  return isLoaded;
}
