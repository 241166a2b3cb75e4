import { useEffect, useId, useRef, useState } from 'react';
import {
  type Choices,
  listPlanItems,
  PlanGroup,
  type PlanItem,
  type Preview,
} from '../../shared/api/purges.ts';
import { GROUP_TITLES } from '../../shared/purge-words.ts';
import { excerpt } from '../../shared/text.ts';
import { usePaged } from '../data/index.ts';
import { Button, Callout, Checkbox, formatNumber } from '../ui/index.ts';
import styles from './forget.module.css';
import { ItemRow, textOf } from './item-row.tsx';
import type { PlanState } from './use-plan.ts';
import { countOf, destroyedInWords, soleSpaceOf } from './words.ts';

const AT_FIRST = 8;

const without = (ids: readonly string[], id: string) => ids.filter((other) => other !== id);

/** The choices that move an item into the plan, or out of it. */
function toggled(
  { include, exclude, derived }: Choices,
  { id, why }: PlanItem,
  take: boolean,
): Partial<Choices> {
  const isInScope = why === 'match' || (why === 'derived' && derived);
  if (take && exclude.includes(id) && isInScope) return { exclude: without(exclude, id) };
  if (take) return { exclude: without(exclude, id), include: [...without(include, id), id] };
  return why === 'included' ? { include: without(include, id) } : { exclude: [...without(exclude, id), id] };
}

interface GroupProps {
  group: PlanGroup;
  preview: Preview;
  /** Absent when the plan is someone's request, which is confirmed as it is or not at all. */
  onToggle?: (item: PlanItem, take: boolean) => void;
  onShown: () => void;
}

function Group({ group, preview, onToggle, onShown }: GroupProps) {
  const heading = useId();
  const [isExpanded, setExpanded] = useState(false);
  const list = usePaged(listPlanItems, { id: preview.plan, group });
  const items = isExpanded ? list.items : list.items.slice(0, AT_FIRST);
  const total = preview.groups[group];
  const home = soleSpaceOf(preview)?.id;
  useEffect(() => {
    if (list.data && !list.isPlaceholderData) onShown();
  }, [list.data, list.isPlaceholderData, onShown]);

  const tick = (item: PlanItem) =>
    item.hold || item.planned || item.item === 'kept' || !onToggle ? undefined : (
      <Checkbox
        aria-label={`Destroy: ${excerpt(textOf(item), 80)}`}
        isSelected={group === 'destroy'}
        onChange={(take) => onToggle(item, take)}
      />
    );
  return (
    <section aria-labelledby={heading} data-part={group} tabIndex={-1}>
      <div className={styles.heading}>
        <h2 id={heading}>{GROUP_TITLES[group]}</h2>
        <span className="grow truncate muted small">
          {group === 'destroy' && destroyedInWords(preview.tally)}
        </span>
        <strong className="numeric muted">
          {formatNumber(group === 'destroy' ? countOf(preview) : total)}
        </strong>
      </div>
      {list.error && <Callout tone="danger">{list.error.message}</Callout>}
      <ul>
        {items.map((item) => (
          <ItemRow key={item.id} item={item} home={home} lead={tick(item)} />
        ))}
      </ul>
      {items.length > 0 && items.length < total && (
        <div className={styles.item}>
          <Button variant="link" onPress={isExpanded ? list.loadMore : () => setExpanded(true)}>
            {formatNumber(total - items.length)} more
          </Button>
        </div>
      )}
    </section>
  );
}

export function PlanGroups({ preview, plan }: { preview: Preview; plan: PlanState }) {
  const frame = useRef<HTMLDivElement>(null);
  const moved = useRef<string>(undefined);
  const groups = PlanGroup.options.filter((group) => preview.groups[group] > 0);
  if (groups.length === 0) return null;

  function toggle(item: PlanItem, take: boolean) {
    moved.current = item.id;
    plan.choose(toggled(plan.choices, item, take));
  }

  /** A ticked row moves to another group, and the focus goes with it. */
  function follow() {
    if (!moved.current || document.activeElement !== document.body) return;
    frame.current?.querySelector<HTMLElement>(`[data-item="${moved.current}"] input`)?.focus();
  }

  return (
    <div ref={frame} className={styles.groups}>
      {groups.map((group) => (
        <Group
          key={group}
          group={group}
          preview={preview}
          onToggle={preview.request ? undefined : toggle}
          onShown={follow}
        />
      ))}
    </div>
  );
}
