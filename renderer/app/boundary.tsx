import { CatchBoundary, useLocation } from '@tanstack/react-router';
import { Unplug } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { Button, Empty, ErrorState, Loading } from '../ui/index.ts';

export function Crashed({ error, reset }: { error: unknown; reset: () => void }) {
  const isUnloaded = error instanceof Error && error.message.includes('dynamically imported');
  if (!isUnloaded) return <ErrorState error={error} onRetry={reset} />;
  // A part of the page that failed to load is not asked for again until the page is.
  const reload = <Button onPress={() => location.reload()}>Reload the page</Button>;
  return (
    <div className="fill" role="alert">
      <Empty title="This screen could not be loaded" icon={Unplug} actions={reload}>
        memdesk was out of reach, or has been updated since this page was opened.
      </Empty>
    </div>
  );
}

/** Lets a part load or fail without taking the rest of the page with it. */
export function Boundary({
  fallback = <Loading />,
  children,
}: {
  fallback?: ReactNode;
  children: ReactNode;
}) {
  const href = useLocation({ select: (location) => location.href });
  return (
    <CatchBoundary getResetKey={() => href} errorComponent={Crashed}>
      <Suspense fallback={fallback}>{children}</Suspense>
    </CatchBoundary>
  );
}
