import { QueryClientProvider } from '@tanstack/react-query';
import { createRootRoute, createRoute, createRouter, RouterProvider } from '@tanstack/react-router';
import { useEffect, useState } from 'react';
import { queryClient } from '../data/cache.ts';
import { followChanges } from '../data/live.ts';
import { session } from '../data/session.ts';
import { parseParams, stringifyParams } from '../navigation/route.ts';
import { Loading, useCell } from '../ui/index.ts';
import { dropUndos, Toasts } from '../ui/toasts.tsx';
import { Crashed } from './boundary.tsx';
import { Frame } from './frame.tsx';
import { SignedOut } from './signed-out.tsx';

// Nothing that one person loaded is shown to the next.
session.subscribe(() => {
  queryClient.clear();
  dropUndos();
});

function Connected() {
  useEffect(() => {
    const stop = new AbortController();
    void followChanges(stop.signal);
    return () => stop.abort();
  }, []);
  return <Frame />;
}

function Root() {
  const current = useCell(session);
  if (current.state === 'signed-in') return <Connected key={current.token} />;
  return (
    <main className="fill">
      {current.state === 'signed-out' ? (
        <SignedOut reason={current.reason} />
      ) : (
        <Loading label="Signing in…" />
      )}
    </main>
  );
}

/** The frame picks the screen from the location, so that a screen never sees another screen's params. */
function createAppRouter() {
  const root = createRootRoute({ component: Root, errorComponent: Crashed });
  const everyPath = ['/', '$'].map((path) => createRoute({ getParentRoute: () => root, path }));
  return createRouter({
    routeTree: root.addChildren(everyPath),
    parseSearch: parseParams,
    stringifySearch: stringifyParams,
  });
}

export function App() {
  const [router] = useState(createAppRouter);
  return (
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
      <Toasts />
    </QueryClientProvider>
  );
}
