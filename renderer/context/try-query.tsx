import { useState } from 'react';
import { previewContext } from '../../shared/api/context.ts';
import { useOperation, useSpace } from '../data/index.ts';
import {
  Dialog,
  formatNumber,
  NumberField,
  QueryState,
  Segmented,
  TextField,
  useDebounced,
} from '../ui/index.ts';
import styles from './context.module.css';
import { ContextText } from './exact-text.tsx';
import { GivenList, rowsOf } from './given-list.tsx';

const VIEWS = [
  { value: 'items', label: 'Items' },
  { value: 'text', label: 'Text' },
] as const;

export function TryQuery({ session, onClose }: { session?: string; onClose: () => void }) {
  const [typed, setTyped] = useState('');
  const [budget, setBudget] = useState(Number.NaN);
  const [view, setView] = useState<'items' | 'text'>('items');
  const asked = {
    space: useSpace().id,
    session,
    query: useDebounced(typed) || undefined,
    budget: budget || undefined,
  };
  const query = useOperation(previewContext, asked, { live: false, keepPrevious: true });
  return (
    <Dialog wide title="Try a query" onClose={onClose}>
      <div className="row">
        <div className="grow">
          <TextField
            label="Query"
            placeholder={session ? 'By default, the goal and the last turns' : undefined}
            value={typed}
            onChange={setTyped}
            autoFocus
          />
        </div>
        <NumberField
          label="Budget"
          width={120}
          minValue={1}
          maxValue={10_000_000}
          step={1}
          placeholder="As set"
          value={budget}
          onChange={setBudget}
        />
      </div>
      <QueryState query={query}>
        {({ text, tokens, detail, ...given }) => (
          <>
            <div className="row">
              <span className="grow muted">
                {formatNumber(tokens)} of {formatNumber(detail.budget)} tokens
                {detail.estimate && ' (an estimate)'}. This leaves no receipt, and counts as no agent's use.
              </span>
              <Segmented label="View" options={VIEWS} value={view} onChange={setView} />
            </div>
            {view === 'text' ? (
              <ContextText text={text} prefixEnd={detail.prefix.end} />
            ) : (
              <div className={styles.results}>
                <GivenList
                  label="What the agent would be given"
                  rows={rowsOf({ ...given, tiers: detail.tiers }, detail.leftOutCount)}
                />
              </div>
            )}
          </>
        )}
      </QueryState>
    </Dialog>
  );
}
