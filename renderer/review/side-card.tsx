import type { ReactNode } from 'react';
import type { Side } from '../../shared/api/review.ts';
import { Ref } from '../navigation/index.ts';
import { NameLink } from '../people/name-link.tsx';
import { Tag, Time, UserText } from '../ui/index.ts';
import styles from './review.module.css';

/** An active memory, as one side of an overlap. */
export function SideCard({ side, children }: { side: Side; children?: ReactNode }) {
  return (
    <div className={`card ${styles.card}`}>
      <div className="row small muted wrap">
        {children}
        <Ref id={side.id} />
        {side.pinned && <Tag tone="accent">pinned</Tag>}
        <span className={styles.byline}>
          <NameLink {...side.author} />
        </span>
        <Time at={side.at} />
      </div>
      <UserText text={side.text} limit={600} />
    </div>
  );
}
