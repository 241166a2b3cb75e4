import { type ReactNode, useState } from 'react';
import { Diff, FormDialog, TextField } from '../ui/index.ts';

interface DecisionDialogProps {
  isPending: boolean;
  onClose: () => void;
}

function ReasonField(props: { value: string; onChange: (reason: string) => void; autoFocus?: boolean }) {
  return (
    <TextField {...props} label="Reason" maxLength={2000} description="Optional. The agent can read it." />
  );
}

export function ReasonDialog({
  title,
  verb,
  isPending,
  onSubmit,
  onClose,
  children,
}: DecisionDialogProps & {
  title: string;
  verb: string;
  onSubmit: (reason: string) => void;
  children?: ReactNode;
}) {
  const [reason, setReason] = useState('');
  return (
    <FormDialog
      title={title}
      submitLabel={verb}
      action={{ isPending, error: null }}
      onSubmit={() => onSubmit(reason)}
      onClose={onClose}
    >
      {children}
      <ReasonField value={reason} onChange={setReason} autoFocus />
    </FormDialog>
  );
}

export function EditDialog({
  proposed,
  isPending,
  onSubmit,
  onClose,
}: DecisionDialogProps & { proposed: string; onSubmit: (text: string, reason: string) => void }) {
  const [text, setText] = useState(proposed);
  const [reason, setReason] = useState('');
  return (
    <FormDialog
      wide
      title="Edit, then approve"
      submitLabel="Approve"
      action={{ isPending, error: null }}
      isDisabled={!text.trim()}
      onSubmit={() => onSubmit(text, reason)}
      onClose={onClose}
    >
      <TextField
        label="Text"
        rows={6}
        value={text}
        onChange={setText}
        autoFocus
        description="Your text becomes a version of its own, in your name. Ctrl Enter approves."
      />
      {text !== proposed && <Diff before={proposed} after={text} mode="unified" />}
      <ReasonField value={reason} onChange={setReason} />
    </FormDialog>
  );
}
