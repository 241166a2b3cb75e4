import { Fate, type RetentionPreview } from '../../shared/api/retention.ts';
import { useSpace } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import { Button, formatNumber, Stat, Stats, Tag, type Tone } from '../ui/index.ts';
import styles from './forget.module.css';
import { ItemRow } from './item-row.tsx';
import { places } from './places.ts';

const FATES: Record<Fate, { label: string; tone: Tone }> = {
  purge: { label: 'to purge', tone: 'danger' },
  archive: { label: 'to archive', tone: 'warning' },
  spare: { label: 'spared', tone: 'neutral' },
};

interface Props {
  due: RetentionPreview;
  /** The figure whose items alone are listed. */
  fate: Fate | undefined;
  onFate: (fate: Fate | undefined) => void;
  onMore?: () => void;
}

export function Due({ due, fate, onFate, onMore }: Props) {
  const { pinned, held, quarantined } = due.spared;
  const counts = { purge: due.purge, archive: due.archive, spare: pinned + held + quarantined };
  const home = useSpace().id;
  return (
    <div className="stack">
      <Stats>
        {Fate.options.map((one) => (
          <Stat
            key={one}
            value={counts[one]}
            label={FATES[one].label}
            isPressed={one === fate}
            onPress={() => onFate(one === fate ? undefined : one)}
          />
        ))}
      </Stats>
      {counts.spare > 0 && (
        <p className="muted small">
          Old enough, but spared:{' '}
          <Link to={links.memories({ pinned: 1 })}>{formatNumber(pinned)} pinned</Link>,{' '}
          <Link to={places.view('holds')}>{formatNumber(held)} under a legal hold</Link>,{' '}
          <Link to={places.view('quarantines')}>{formatNumber(quarantined)} quarantined</Link>.
        </p>
      )}
      {due.total === 0 ? (
        <p className="muted">Under these rules, nothing is {fate ? FATES[fate].label : 'due'} now.</p>
      ) : (
        <div className={`${styles.groups} ${styles.due}`}>
          <ul aria-label={fate === 'spare' ? 'Spared' : 'Due now'}>
            {due.items.map((item) => (
              <ItemRow
                key={item.id}
                item={item}
                home={home}
                mark={<Tag tone={FATES[item.fate].tone}>{FATES[item.fate].label}</Tag>}
              />
            ))}
          </ul>
        </div>
      )}
      {onMore && <Button onPress={onMore}>More</Button>}
    </div>
  );
}
