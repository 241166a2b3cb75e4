import type { ReviewRow } from '../../shared/api/review.ts';
import { tierOf } from '../../shared/vocabulary.ts';
import { Checkbox, formatNumber, Swatch, Tag, Time, tierColor, UserLine } from '../ui/index.ts';
import { FindingTag } from './finding-tag.tsx';
import styles from './review.module.css';

export function changeInWords({
  kind,
  change,
  isEdit,
}: Pick<ReviewRow, 'kind' | 'change' | 'isEdit'>): string {
  if (change !== 'text') return `${change} ${kind}`;
  return isEdit ? `edit ${kind}` : kind;
}

interface QueueRowProps {
  row: ReviewRow;
  showsSpace: boolean;
  isMarked: boolean;
  onMark: (() => void) | undefined;
}

export function QueueRow({ row, showsSpace, isMarked, onMark }: QueueRowProps) {
  const [finding, ...others] = new Set(row.findings.map(({ kind }) => kind));
  return (
    <>
      {onMark && <Checkbox isSelected={isMarked} onChange={onMark} aria-label="Mark" tabIndex={-1} />}
      <div className={`grow ${styles.row} ${styles.queued}`}>
        <div className="row">
          <UserLine text={row.text} grow />
          {row.count > 1 && (
            <Tag tone="accent" title={`Proposed ${formatNumber(row.count)} times`}>
              ×{formatNumber(row.count)}
            </Tag>
          )}
        </div>
        <div className={`row small muted ${styles.meta}`}>
          <Swatch color={tierColor(tierOf(row.kind, row.kind === 'constraint'))} />
          <span className={styles.kind}>{changeInWords(row)}</span>
          {finding && <FindingTag kind={finding} more={others.length} />}
          <UserLine text={showsSpace ? `${row.author.name} · ${row.space.name}` : row.author.name} grow />
          <span className={styles.age}>
            <Time at={row.at} format="ago" />
          </span>
        </div>
      </div>
    </>
  );
}
