import type { ReactNode } from 'react';
import type { PlanItem } from '../../shared/api/purges.ts';
import { WHY } from '../../shared/purge-words.ts';
import { useSpace } from '../data/index.ts';
import { Link, placeOf } from '../navigation/index.ts';
import { formatNumber, StatusTag, Tag, UserLine } from '../ui/index.ts';
import styles from './forget.module.css';

function Marks({ item }: { item: PlanItem }) {
  const { kind, why, space, status, pinned, approved, version, masked, hold } = item;
  const isElsewhere = useSpace().id !== space?.id;
  return (
    <>
      {space && isElsewhere && <Tag tone="accent">in {space.name}</Tag>}
      {masked && <Tag tone="warning">masked: {masked.join(', ')}</Tag>}
      {version && (
        <Tag>
          {version.state} version {version.number}
        </Tag>
      )}
      {status && status !== 'active' && <StatusTag status={status} />}
      {pinned ? <Tag tone="accent">pinned</Tag> : approved && <Tag tone="good">approved</Tag>}
      <Tag>{kind}</Tag>
      {why !== 'masked' && why !== 'expired' && (
        <Tag tone={why === 'derived' ? 'warning' : 'neutral'}>{WHY[why]}</Tag>
      )}
      {item.planned && <Tag>will be destroyed</Tag>}
      {item.item === 'kept' && <Tag tone="danger">can never be purged</Tag>}
      {hold && <Tag tone="danger">legal hold: {hold.name}</Tag>}
    </>
  );
}

export const textOf = ({ text }: PlanItem): string => text || '(unreadable)';

export function ItemRow({ item, lead, mark }: { item: PlanItem; lead?: ReactNode; mark?: ReactNode }) {
  const line = <UserLine text={textOf(item)} />;
  // Only a memory opens beside the preview. Leaving the screen for a turn would lose a typed scope.
  const place = item.item === 'memory' ? placeOf(item.id) : undefined;
  return (
    <li className={styles.item} data-item={item.id}>
      {lead}
      <span className="row grow">
        {place ? (
          <Link to={place} className={`row ${styles.text}`}>
            {line}
          </Link>
        ) : (
          line
        )}
      </span>
      <Marks item={item} />
      {mark}
      <span className={`numeric muted ${styles.tokens}`} title="Tokens">
        {item.tokens === undefined ? '' : formatNumber(item.tokens)}
      </span>
    </li>
  );
}
