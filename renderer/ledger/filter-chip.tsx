import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/index.ts';
import styles from './ledger.module.css';

/** One condition of a filter or a scope: its words, its value, and a way to drop it. */
export function FilterChip(props: { label: string; onRemove: () => void; children?: ReactNode }) {
  const { label, onRemove, children } = props;
  return (
    <span className={styles.chip}>
      {label} {children && <strong className="row">{children}</strong>}
      <IconButton icon={X} label={`Remove "${label}"`} onPress={onRemove} />
    </span>
  );
}
