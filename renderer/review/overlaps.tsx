import { GitCompareArrows } from 'lucide-react';
import { listOverlaps, type OverlapView, settleOverlap, undoDecisions } from '../../shared/api/review.ts';
import { call, refresh, useAction, useCan, usePaged } from '../data/index.ts';
import { type How, Ref, useRouteParams } from '../navigation/index.ts';
import {
  Button,
  Diff,
  Empty,
  Pane,
  Panes,
  QueryState,
  Scroll,
  Section,
  Tag,
  Toolbar,
  toast,
  UserLine,
  useShortcut,
  VirtualList,
} from '../ui/index.ts';
import styles from './review.module.css';
import { SideCard } from './side-card.tsx';

const FOUND_BY: Record<string, string> = {
  text: 'They have the same text, path and subjects.',
  value: 'They give one thing two values.',
  negation: 'One denies what the other says.',
  figure: 'They give one thing two figures.',
  meaning: 'The search model finds them close in meaning.',
};

const keyOf = ({ older, newer }: OverlapView) => `${older.id}-${newer.id}`;

function Choices({ pair: { older, newer }, onSettled }: { pair: OverlapView; onSettled: () => void }) {
  const { run, isPending } = useAction(settleOverlap);
  async function keep(which: 'older' | 'newer' | 'both') {
    const settled = await run({
      older: { id: older.id, version: older.version },
      newer: { id: newer.id, version: newer.version },
      keep: which,
    });
    if (!settled) return;
    onSettled();
    const undo = () => call(undoDecisions, { receipts: [settled.receipt] }).then(refresh);
    toast(which === 'both' ? 'Kept both.' : `Kept the ${which}, and archived the other.`, { undo });
  }
  return (
    <Toolbar>
      <Button shortcut="n" isPending={isPending} onPress={() => keep('newer')}>
        Keep the newer
      </Button>
      <Button shortcut="o" isPending={isPending} onPress={() => keep('older')}>
        Keep the older
      </Button>
      <Button shortcut="b" isPending={isPending} onPress={() => keep('both')}>
        Keep both
      </Button>
    </Toolbar>
  );
}

function Pairs({ overlaps }: { overlaps: ReturnType<typeof usePaged<typeof listOverlaps>> }) {
  const { items } = overlaps;
  const [params, setParams] = useRouteParams();
  const canSettle = useCan(settleOverlap);
  const position = Math.max(
    0,
    items.findIndex((pair) => keyOf(pair) === params.pair),
  );
  const pair = items[position];
  const select = (next: OverlapView | undefined, how: How = { replace: true }) =>
    next && setParams({ pair: keyOf(next) }, how);
  useShortcut('j', 'Next pair', () => select(items[position + 1]));
  useShortcut('k', 'Previous pair', () => select(items[position - 1]));
  if (!pair) return null;
  return (
    <Panes id="review">
      <Pane id="list" size="34%" minSize={220}>
        <VirtualList
          label="Overlaps"
          items={items}
          keyOf={keyOf}
          rowHeight={54}
          selectedKey={keyOf(pair)}
          onSelect={select}
          paging={overlaps}
        >
          {({ overlap, older, newer }) => (
            <div className={`grow ${styles.row}`}>
              <div className="row">
                <UserLine text={newer.text} grow />
                <Tag tone={overlap === 'conflict' ? 'warning' : 'neutral'}>{overlap}</Tag>
              </div>
              <div className="row muted">
                <UserLine text={older.text} grow />
              </div>
            </div>
          )}
        </VirtualList>
      </Pane>
      <Pane id="detail" minSize={280}>
        {canSettle && (
          <Choices pair={pair} onSettled={() => select(items[position + 1] ?? items[position - 1])} />
        )}
        <Scroll label="Overlap">
          <Section title={`A ${pair.overlap}`}>
            <p className={styles.wraps}>
              Both are in service in <Ref id={pair.space.id}>{pair.space.name}</Ref>. {FOUND_BY[pair.label]}
            </p>
            <SideCard side={pair.newer}>
              <Tag>newer</Tag>
            </SideCard>
            <SideCard side={pair.older}>
              <Tag>older</Tag>
            </SideCard>
          </Section>
          {pair.older.text !== pair.newer.text && (
            <Section title="From older to newer">
              <Diff before={pair.older.text} after={pair.newer.text} />
            </Section>
          )}
        </Scroll>
      </Pane>
    </Panes>
  );
}

export function Overlaps({ space }: { space: string | undefined }) {
  const overlaps = usePaged(listOverlaps, { space });
  const empty = (
    <Empty title="No active memories overlap" icon={GitCompareArrows}>
      Two memories in service that repeat or contradict each other show up here.
    </Empty>
  );
  return (
    <QueryState query={overlaps} empty={empty}>
      {() => <Pairs overlaps={overlaps} />}
    </QueryState>
  );
}
