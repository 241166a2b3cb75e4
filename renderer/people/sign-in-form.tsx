import { useState } from 'react';
import { Button, Callout, FormDialog, TextField } from '../ui/index.ts';
import { credentialsOf, useSignIn } from './sign-in.ts';

function useSignInFields() {
  const [name, setName] = useState('');
  const [secret, setSecret] = useState('');
  const action = useSignIn();
  const fields = (
    <>
      <TextField label="Name" value={name} onChange={setName} autoFocus />
      <TextField label="Passphrase or personal token" type="password" value={secret} onChange={setSecret} />
    </>
  );
  return {
    fields,
    action,
    isDisabled: secret === '',
    submit: () => action.mutate(credentialsOf(name, secret)),
  };
}

/** For the page of someone who is signed out. */
export function SignInForm() {
  const { fields, action, isDisabled, submit } = useSignInFields();
  return (
    <form
      className="stack"
      aria-label="Sign in by name"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {fields}
      {action.error && <Callout tone="danger">{action.error.message}</Callout>}
      <Button type="submit" variant="primary" isDisabled={isDisabled} isPending={action.isPending}>
        Sign in
      </Button>
    </form>
  );
}

export function SwitchDialog({ onClose }: { onClose: () => void }) {
  const { fields, action, isDisabled, submit } = useSignInFields();
  return (
    <FormDialog
      title="Switch person"
      submitLabel="Sign in"
      action={action}
      isDisabled={isDisabled}
      onSubmit={submit}
      onClose={onClose}
    >
      {fields}
    </FormDialog>
  );
}
