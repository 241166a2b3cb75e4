import { type ReactNode, useState } from 'react';
import type { ReviewRow } from '../../shared/api/review.ts';
import { plural } from '../../shared/text.ts';
import { Button, Callout, formatNumber } from '../ui/index.ts';
import { ReasonDialog } from './decision-dialogs.tsx';
import { findingInWords } from './finding-tag.tsx';
import styles from './review.module.css';
import type { Decider, Decision } from './use-decide.ts';

interface BulkBarProps {
  marked: readonly ReviewRow[];
  decider: Decider;
  onClear: () => void;
  children: ReactNode;
}

function Cautions({ rows }: { rows: readonly ReviewRow[] }) {
  const flagged = rows.filter(({ findings }) => findings.length > 0).length;
  const kinds = new Set(rows.flatMap(({ findings }) => findings.map(({ kind }) => kind)));
  const constraints = rows.filter(({ kind, change }) => kind === 'constraint' && change === 'text').length;
  if (flagged + constraints === 0) return null;
  return (
    <Callout tone="warning">
      {flagged > 0 &&
        `${plural(flagged, 'row has', 'rows have')} findings: ${[...kinds].map(findingInWords).join(', ')}. `}
      {kinds.has('conflict') && 'Both sides of a conflict stay. '}
      {constraints > 0 && `${plural(constraints, 'constraint')} will open every context.`}
    </Callout>
  );
}

export function BulkBar({ marked, decider, onClear, children }: BulkBarProps) {
  const [asked, setAsked] = useState<Decision>();
  const verb = asked === 'approve' ? 'Approve' : 'Reject';
  const rows = marked.map(({ id, version }) => ({ id, version }));
  return (
    <div className={`row ${styles.bar}`}>
      {marked.length === 0 ? (
        <span className="grow muted small">J and K move · X marks a row · Shift X marks all</span>
      ) : (
        <span className="row grow">
          <strong>{formatNumber(marked.length)} marked</strong>
          <Button shortcut="shift+a" onPress={() => setAsked('approve')}>
            Approve marked
          </Button>
          <Button shortcut="shift+r" onPress={() => setAsked('reject')}>
            Reject marked
          </Button>
          <Button variant="quiet" shortcut="escape" onPress={onClear}>
            Clear marks
          </Button>
        </span>
      )}
      {children}
      {asked && marked.length > 0 && (
        <ReasonDialog
          title={`${verb} ${plural(marked.length, 'row')}`}
          verb={verb}
          isPending={decider.isPending}
          onSubmit={async (reason) => {
            await decider.decide(asked, rows, reason);
            setAsked(undefined);
          }}
          onClose={() => setAsked(undefined)}
        >
          {asked === 'approve' && <Cautions rows={marked} />}
        </ReasonDialog>
      )}
    </div>
  );
}
