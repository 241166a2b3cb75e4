import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './first-run.module.css';

interface StepProps {
  number: number;
  title: string;
  isDone?: boolean;
  action?: ReactNode;
  children: ReactNode;
}

export function Step({ number, title, isDone, action, children }: StepProps) {
  return (
    <li className={styles.step}>
      <span className={styles.number} data-tone={isDone ? 'good' : 'neutral'}>
        {isDone ? <Check role="img" aria-label="Done" /> : number}
      </span>
      <div className="grow">
        <strong>{title}</strong>
        <p className="muted">{children}</p>
      </div>
      {action}
    </li>
  );
}
