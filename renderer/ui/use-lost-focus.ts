import { useEffect, useEffectEvent } from 'react';

/** Nothing has it, or only the screen as a whole. */
const isFocusLost = () => document.activeElement?.matches('body, main') ?? true;

/**
 * When `occasion` changes and what had the focus is gone, gives the focus to `target`, so that Tab doesn't
 * start again at the sidebar.
 */
export function useLostFocus(occasion: unknown, target: () => HTMLElement | null | undefined): void {
  const rescue = useEffectEvent(() => isFocusLost() && target()?.focus());
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new occasion is what runs it
  useEffect(() => {
    // A dialog that closes gives the focus back in the next frame, if it can.
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => rescue());
    });
    return () => cancelAnimationFrame(frame);
  }, [occasion]);
}
