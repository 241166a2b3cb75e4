import { Slot } from '../app/contributions.tsx';
import { useStatus } from '../data/index.ts';
import styles from './first-run.module.css';

/** What to do next in an empty app. */
export function FirstRun() {
  const status = useStatus();
  return (
    <div className={styles.panel}>
      <div>
        <h2 className={styles.title}>Give your agents a memory that you can see</h2>
        <p className="muted">
          memdesk serves memory to agents, and keeps a receipt of all that they write and are given. It all
          stays on this machine.
        </p>
      </div>
      <Slot name="firstRun" props={{}} />
      {!status?.demo && (
        <p className="muted">
          To look around first, run <code className={styles.command}>memdesk --demo</code>. It opens made-up
          data in a folder of its own.
        </p>
      )}
    </div>
  );
}
