import type { PlanGroup } from '../../shared/api/purges.ts';

export type Part = PlanGroup | 'received';

/** Takes the eye and the focus to a part of the preview, or to the first of its rows that is of `kind`. */
export function reveal(part: Part, kind?: string): void {
  const whole = document.querySelector<HTMLElement>(`[data-part="${part}"]`);
  const row = kind && whole?.querySelector<HTMLElement>(`[data-kind="${CSS.escape(kind)}"]`);
  const target = row || whole;
  target?.scrollIntoView({ block: row ? 'center' : 'start' });
  target?.focus({ preventScroll: true });
}
