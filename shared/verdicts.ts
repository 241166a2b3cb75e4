import type { Comparison, Estimate, Verdict } from './api/learning.ts';

export const VERDICT_WORDS: Record<Verdict, string> = {
  helps: 'helps',
  hurts: 'hurts',
  'no-effect': 'no clear effect',
  'too-early': 'too early',
};

const points = (share: number) => Math.round(100 * share);
const signed = (share: number) => `${points(share) > 0 ? '+' : ''}${points(share) || 0}`.replace('-', '−');

/** "16 of 20, 80% (58 to 92)". */
export function describeArm({ runs, successes, rate }: Comparison['with']): string {
  if (!rate) return 'none yet';
  return `${successes} of ${runs}, ${points(rate.value)}% (${points(rate.low)} to ${points(rate.high)})`;
}

/** "+30 points (+2 to +53)". */
export const describeDifference = ({ value, low, high }: Estimate): string =>
  `${signed(value)} points (${signed(low)} to ${signed(high)})`;
