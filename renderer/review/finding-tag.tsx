import { type FindingKind, isRepeat } from '../../shared/findings.ts';
import { Tag } from '../ui/index.ts';

const GRAVE: readonly FindingKind[] = ['secret', 'instruction'];

export const findingInWords = (kind: FindingKind): string => kind.replace('-', ' ');

export function FindingTag({ kind, more = 0 }: { kind: FindingKind; more?: number }) {
  const tone = GRAVE.includes(kind) ? 'danger' : 'warning';
  return (
    <Tag tone={isRepeat({ kind }) ? 'neutral' : tone}>
      {findingInWords(kind)}
      {more > 0 && ` +${more}`}
    </Tag>
  );
}
