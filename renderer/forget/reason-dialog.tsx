import { type ReactNode, useState } from 'react';
import { FormDialog, TextField } from '../ui/index.ts';

interface Props {
  id: string;
  title: string;
  verb: string;
  action: {
    run(input: { id: string; reason: string }): Promise<unknown>;
    isPending: boolean;
    error: Error | null;
  };
  onClose: () => void;
  children: ReactNode;
}

/** Ends a quarantine or a hold, with a reason for the ledger. */
export function ReasonDialog({ id, title, verb, action, onClose, children }: Props) {
  const [reason, setReason] = useState('');
  const submit = async () => (await action.run({ id, reason })) && onClose();
  return (
    <FormDialog
      {...{ title, action, onClose }}
      submitLabel={verb}
      isDisabled={!reason.trim()}
      onSubmit={submit}
    >
      <p>{children}</p>
      <TextField autoFocus label="Reason" maxLength={2000} value={reason} onChange={setReason} />
    </FormDialog>
  );
}
