import { CodeBlock } from '../ui/index.ts';
import styles from './frame.module.css';

export function SignedOut({ reason }: { reason?: string }) {
  return (
    <div className={`stack ${styles.signedOut}`}>
      <h1>Sign in to memdesk</h1>
      {reason && <p role="alert">{reason}</p>}
      <p className="muted">
        Run this in a terminal on this machine. It opens the app, or prints a new sign-in link. Each link
        works once.
      </p>
      <CodeBlock label="command" text="memdesk" />
    </div>
  );
}
