import { useState } from 'react';
import type { ReviewDetail, RowDecision } from '../../shared/api/review.ts';
import { Button, formatNumber, Toolbar } from '../ui/index.ts';
import { EditDialog, ReasonDialog } from './decision-dialogs.tsx';
import type { Decider } from './use-decide.ts';

/** The version that entered service after this edit was made, if one did. */
export const overtakenBy = ({ current, proposal }: ReviewDetail): number | undefined =>
  current && current.version !== proposal.base ? current.version : undefined;

export function ProposalActions({ detail, decider }: { detail: ReviewDetail; decider: Decider }) {
  const { id, proposal, rivals, row } = detail;
  const { isPending, decide } = decider;
  const [dialog, setDialog] = useState<'edit' | 'reason'>();
  const ref = { id, version: proposal.version };
  const over = overtakenBy(detail);
  const approve = (more: Partial<RowDecision> = {}, reason?: string) =>
    decide('approve', [{ ...ref, over, ...more }], reason);
  const reject = (reason?: string) => decide('reject', [ref], reason);
  const rivalRefs = rivals.map((rival) => ({ id: rival.id, version: rival.version }));
  const close = () => setDialog(undefined);

  return (
    <Toolbar>
      {over ? (
        <Button variant="primary" shortcut="o" isPending={isPending} onPress={approve}>
          {`Approve over version ${over}`}
        </Button>
      ) : (
        <Button
          variant={row.repeats ? 'default' : 'primary'}
          shortcut="a"
          isPending={isPending}
          onPress={() => approve({ beside: rivalRefs })}
        >
          {rivals.length > 0 ? 'Approve, keep both' : 'Approve'}
        </Button>
      )}
      {rivals.length > 0 && (
        <Button shortcut="n" isPending={isPending} onPress={() => approve({ replace: rivalRefs })}>
          Keep only the new
        </Button>
      )}
      {proposal.change === 'text' && (
        <Button shortcut="e" isPending={isPending} onPress={() => setDialog('edit')}>
          Edit first
        </Button>
      )}
      <Button
        variant={row.repeats ? 'primary' : 'default'}
        shortcut="r"
        isPending={isPending}
        onPress={reject}
      >
        {row.count > 1 ? `Reject all ${formatNumber(row.count)}` : 'Reject'}
      </Button>
      <Button variant="quiet" shortcut="w" isPending={isPending} onPress={() => setDialog('reason')}>
        Reject with reason
      </Button>
      {dialog === 'edit' && (
        <EditDialog
          proposed={proposal.text}
          isPending={isPending}
          onSubmit={(text, reason) => approve({ text: text === proposal.text ? undefined : text }, reason)}
          onClose={close}
        />
      )}
      {dialog === 'reason' && (
        <ReasonDialog
          title="Reject with a reason"
          verb="Reject"
          isPending={isPending}
          onSubmit={reject}
          onClose={close}
        />
      )}
    </Toolbar>
  );
}
