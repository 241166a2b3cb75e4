import { SignInForm } from '../people/sign-in-form.tsx';
import { CodeBlock } from '../ui/index.ts';
import styles from './frame.module.css';

export function SignedOut({ reason }: { reason?: string }) {
  return (
    <div className={`stack ${styles.signedOut}`}>
      <h1>Sign in to memdesk</h1>
      {reason && <p role="alert">{reason}</p>}
      <SignInForm />
      <p className="muted">
        No passphrase? Run this in a terminal on this machine. Unless an owner has removed owner.token, it
        opens the app or prints a sign-in link that works once.
      </p>
      <CodeBlock label="command" text="memdesk" />
    </div>
  );
}
