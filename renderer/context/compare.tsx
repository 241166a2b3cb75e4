import { type CallRow, type CallView, compareCalls, type GivenItem } from '../../shared/api/context.ts';
import { plural } from '../../shared/text.ts';
import { Tier } from '../../shared/vocabulary.ts';
import { useOperation } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import { Dialog, Empty, formatTime, openOnClick, QueryState, Select, TierLabel } from '../ui/index.ts';
import styles from './context.module.css';
import { GivenList, type Row, rowOf } from './given-list.tsx';
import { choosing } from './selection.ts';
import { signed } from './words.ts';

const group = (heading: string, items: readonly GivenItem[]): Row[] =>
  items.length === 0
    ? []
    : [
        {
          key: heading,
          heading: `${heading} (${items.length})`,
          tokens: items.reduce((sum, { tokens }) => sum + tokens, 0),
        },
        ...items.map(rowOf),
      ];

interface CompareProps {
  call: CallView;
  other: string;
  rows: readonly CallRow[];
}

export function Compare({ call, other, rows }: CompareProps) {
  const [, setParams] = useRouteParams();
  const query = useOperation(compareCalls, { id: call.id, with: other }, { keepPrevious: true });
  const options = rows
    .filter(({ id }) => id !== call.id)
    .map(({ id, number, via, at }) => ({
      value: id,
      label: `Call ${number} · ${via} · ${formatTime(at, 'second')}`,
    }))
    .reverse();
  return (
    <Dialog
      wide
      title={`What changed in call ${call.number}`}
      onClose={() => setParams({ with: undefined }, { replace: true })}
    >
      <Select
        label="Compared with"
        width={280}
        options={options}
        value={other}
        onChange={(id) => setParams({ with: id }, { replace: true })}
      />
      <QueryState query={query}>
        {({ added, evicted, changed, kept, tokens, tiers }) => {
          const changes = [
            ...group('Added', added),
            ...group('Evicted', evicted),
            ...group('Changed', changed),
          ];
          // What was evicted is explained by the call that held it.
          const open = ({ id = '', key }: Row) =>
            setParams({
              ...choosing(id),
              item: key,
              with: undefined,
              call: evicted.some((item) => rowOf(item).key === key) ? other : call.id,
            });
          return (
            <>
              <div className="row wrap">
                <strong>{signed(tokens)} tokens</strong>
                {Tier.options
                  .filter((tier) => tiers[tier] !== 0)
                  .map((tier) => (
                    <span key={tier} className="row">
                      <TierLabel tier={tier} /> {signed(tiers[tier])}
                    </span>
                  ))}
                <span className="grow numeric muted">{plural(kept, 'item')} unchanged</span>
              </div>
              <div className={styles.results}>
                {changes.length > 0 ? (
                  <GivenList label="Changes" rows={changes} {...openOnClick(open)} />
                ) : (
                  <Empty title="The two calls were given the same" />
                )}
              </div>
            </>
          );
        }}
      </QueryState>
    </Dialog>
  );
}
