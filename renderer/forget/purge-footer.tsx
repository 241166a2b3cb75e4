import { useRef, useState } from 'react';
import { declinePurge } from '../../shared/api/purges.ts';
import { useAction, useCaller } from '../data/index.ts';
import { useGo } from '../navigation/index.ts';
import { Button, TextField, toast, useLostFocus } from '../ui/index.ts';
import { ConfirmPurge, type PurgeProps } from './confirm-purge.tsx';
import styles from './forget.module.css';
import { places } from './places.ts';
import { QuarantineDialog } from './quarantine-dialog.tsx';
import { itemsOf } from './words.ts';

export function PurgeFooter(props: PurgeProps) {
  const { preview, plan, onReason } = props;
  const { request, needsSecondPerson, total, exposed } = preview;
  const reason = request?.reason || props.reason;
  const [dialog, setDialog] = useState<'purge' | 'quarantine'>();
  const close = () => setDialog(undefined);
  const go = useGo();
  const decline = useAction(declinePurge);
  const isOwnRequest = useCaller().id === request?.by.id;
  const canConfirm = !isOwnRequest && !plan.isBusy && total > 0;
  const form = useRef<HTMLFormElement>(null);
  useLostFocus(dialog, () => form.current?.querySelector('input'));

  async function drop() {
    if (!(await decline.run({ id: preview.plan }))) return;
    toast(isOwnRequest ? 'The request was withdrawn.' : 'The request was declined.');
    go(places.start);
  }

  return (
    <>
      <form
        ref={form}
        className={`row ${styles.reason}`}
        onSubmit={(event) => {
          event.preventDefault();
          if (canConfirm && reason.trim()) setDialog('purge');
        }}
      >
        <span className="muted" aria-hidden>
          Reason
        </span>
        <div className="grow">
          <TextField
            label="Reason"
            hideLabel
            placeholder="Why it must go"
            maxLength={2000}
            isReadOnly={Boolean(request?.reason)}
            value={reason}
            onChange={onReason}
          />
        </div>
      </form>
      <span className={`grow muted ${styles.warning}`}>A purge cannot be undone.</span>
      {request && <Button onPress={drop}>{isOwnRequest ? 'Withdraw' : 'Decline'}</Button>}
      {exposed > 0 && (
        <Button isDisabled={plan.isBusy} onPress={() => setDialog('quarantine')}>
          Quarantine first
        </Button>
      )}
      {!isOwnRequest && (
        <Button variant="danger" isDisabled={!canConfirm} onPress={() => setDialog('purge')}>
          {needsSecondPerson && !request ? 'Ask to purge' : 'Purge'} {itemsOf(preview)}…
        </Button>
      )}
      {dialog === 'quarantine' && <QuarantineDialog {...props} reason={reason} onClose={close} />}
      {dialog === 'purge' && <ConfirmPurge {...props} reason={reason} onClose={close} />}
    </>
  );
}
