import { useState } from 'react';
import { declinePurge, type Preview, purge, requestPurge } from '../../shared/api/purges.ts';
import { tallyInWords } from '../../shared/purge-words.ts';
import { plural } from '../../shared/text.ts';
import { useAction, useCaller } from '../data/index.ts';
import { useGo } from '../navigation/index.ts';
import { Button, Checkbox, Confirm, TextField, toast } from '../ui/index.ts';
import styles from './forget.module.css';
import { places } from './places.ts';
import { QuarantineDialog } from './quarantine-dialog.tsx';
import type { PlanState } from './use-plan.ts';

interface Order {
  plan: string;
  reason: string;
  fingerprint: boolean;
}

/** It belongs to the page, since the footer goes with the plan that the purge ends. */
export function usePurging() {
  const go = useGo();
  const action = useAction(purge);
  return {
    isUnderWay: action.isPending,
    async run(order: Order): Promise<boolean> {
      const done = await action.run(order);
      if (done) go(places.certificate(done.id));
      return done !== undefined;
    },
  };
}

const itemsOf = ({ count, total }: Preview) => plural(count || total, 'item');

function beyondReach({ exports, backups }: Preview): string {
  const copies = [exports > 0 && plural(exports, 'export'), backups > 0 && plural(backups, 'backup')].filter(
    Boolean,
  );
  if (copies.length === 0) return '';
  return ` ${copies.join(' and ')} ${exports + backups === 1 ? 'stays' : 'stay'} outside its reach.`;
}

interface Props {
  preview: Preview;
  plan: PlanState;
  purging: ReturnType<typeof usePurging>;
  reason: string;
  onReason: (reason: string) => void;
}

function ConfirmPurge({
  preview,
  plan,
  purging,
  reason,
  onReason,
  onClose,
}: Props & { onClose: () => void }) {
  const { request, needsSecondPerson, held, pinned } = preview;
  const go = useGo();
  const asking = useAction(requestPurge);
  const [fingerprint, setFingerprint] = useState(request?.fingerprint ?? false);
  const [needsReason] = useState(reason.trim() === '');
  const onlyAsks = needsSecondPerson && !request;

  async function submit() {
    const order = { plan: preview.plan, reason, fingerprint };
    const isDone = onlyAsks ? await asking.run(order) : await purging.run(order);
    onClose();
    if (isDone && onlyAsks) go(places.plan(order.plan));
    // Most often the scope has changed meanwhile, and what it takes now must be seen before it is confirmed.
    if (!isDone && !request) plan.previewAgain();
  }

  return (
    <Confirm
      title={`${onlyAsks ? 'Ask to purge' : 'Purge'} ${itemsOf(preview)}?`}
      submitLabel={onlyAsks ? 'Ask a second person' : `Purge ${itemsOf(preview)}`}
      isDisabled={reason.trim() === ''}
      action={{ isPending: purging.isUnderWay || asking.isPending, error: null }}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        This destroys <strong>{tallyInWords(preview.tally)}</strong>, in every version, for good.
        {pinned > 0 && ` ${plural(pinned, 'pin leaves', 'pins leave')} every context.`}
        {held > 0 && ` A legal hold keeps ${plural(held, 'other item')}.`}
        {onlyAsks && ' Another owner or operator must confirm it first.'}
      </p>
      {needsReason && (
        <TextField autoFocus label="Reason" maxLength={2000} value={reason} onChange={onReason} />
      )}
      <Checkbox isSelected={fingerprint} isDisabled={request?.fingerprint} onChange={setFingerprint}>
        Hold the same text for review if it comes back
      </Checkbox>
      <p className="muted small">
        That keeps a keyed fingerprint, with which someone who has the data folder could confirm a guess at
        the text.
      </p>
    </Confirm>
  );
}

export function PurgeFooter(props: Props) {
  const { preview, plan, onReason } = props;
  const { request, needsSecondPerson, total, exposed } = preview;
  const reason = request?.reason || props.reason;
  const [dialog, setDialog] = useState<'purge' | 'quarantine'>();
  const close = () => setDialog(undefined);
  const go = useGo();
  const decline = useAction(declinePurge);
  const isOwnRequest = useCaller().id === request?.by.id;

  async function drop() {
    if (!(await decline.run({ id: preview.plan }))) return;
    toast(isOwnRequest ? 'The request was withdrawn.' : 'The request was declined.');
    go(places.start);
  }

  return (
    <>
      <span className="muted" aria-hidden>
        Reason
      </span>
      <div className={styles.reason}>
        <TextField
          label="Reason"
          hideLabel
          maxLength={2000}
          isReadOnly={Boolean(request?.reason)}
          value={reason}
          onChange={onReason}
        />
      </div>
      <span className={`grow muted ${styles.warning}`}>A purge cannot be undone.{beyondReach(preview)}</span>
      {request && <Button onPress={drop}>{isOwnRequest ? 'Withdraw' : 'Decline'}</Button>}
      {exposed > 0 && (
        <Button isDisabled={plan.isBusy} onPress={() => setDialog('quarantine')}>
          Quarantine first
        </Button>
      )}
      {!isOwnRequest && (
        <Button variant="danger" isDisabled={plan.isBusy || total === 0} onPress={() => setDialog('purge')}>
          {needsSecondPerson && !request ? 'Ask to purge' : 'Purge'} {itemsOf(preview)}…
        </Button>
      )}
      {dialog === 'quarantine' && <QuarantineDialog preview={preview} reason={reason} onClose={close} />}
      {dialog === 'purge' && <ConfirmPurge {...props} reason={reason} onClose={close} />}
    </>
  );
}
