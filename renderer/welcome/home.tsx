import { useEffect, useState } from 'react';
import { useScreens } from '../app/contributions.tsx';
import { useStatus } from '../data/index.ts';
import { useGo, useRouteParams } from '../navigation/index.ts';
import { Screen, Scroll } from '../ui/index.ts';
import { FirstRun } from './first-run.tsx';

/** An empty app says what to do next; any other opens on its first screen. */
export function Home() {
  const status = useStatus();
  // Decided once, so that the steps stay in view as they are done.
  const [isEmpty] = useState(!status?.memories && !status?.agents?.total);
  const [params] = useRouteParams();
  const path = useScreens()[0]?.path;
  const go = useGo();
  useEffect(() => {
    if (!isEmpty && path) go({ path, params }, { replace: true });
  }, [isEmpty, path, params, go]);
  if (!isEmpty) return null;
  return (
    <Screen title="Welcome">
      <Scroll label="First steps">
        <FirstRun />
      </Scroll>
    </Screen>
  );
}
