import { CatchBoundary, useLocation } from '@tanstack/react-router';
import { type ReactNode, Suspense } from 'react';
import { ErrorState, Loading } from '../ui/index.ts';

export function Crashed({ error, reset }: { error: unknown; reset: () => void }) {
  // A part of the page that failed to load is not asked for again until the page is.
  const isUnloaded = error instanceof Error && error.message.includes('dynamically imported');
  return <ErrorState error={error} onRetry={isUnloaded ? () => location.reload() : reset} />;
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
