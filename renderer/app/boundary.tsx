import { CatchBoundary, useLocation } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { ErrorState } from '../ui/index.ts';

export function Crashed({ error, reset }: { error: unknown; reset: () => void }) {
  return <ErrorState error={error} onRetry={reset} />;
}

/** Lets a part fail without taking the rest of the page with it. */
export function Boundary({ children }: { children: ReactNode }) {
  const href = useLocation({ select: (location) => location.href });
  return (
    <CatchBoundary getResetKey={() => href} errorComponent={Crashed}>
      {children}
    </CatchBoundary>
  );
}
