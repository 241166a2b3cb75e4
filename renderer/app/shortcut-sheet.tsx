import { Dialog, Kbd, Section, useCell } from '../ui/index.ts';
import { type Shortcut, shortcuts } from '../ui/shortcuts.ts';
import styles from './frame.module.css';

const BUILT_IN = [
  { group: 'In a list or tree', keys: 'arrowdown', label: 'Next row' },
  { group: 'In a list or tree', keys: 'arrowup', label: 'Previous row' },
  { group: 'In a list or tree', keys: 'arrowright', label: 'Open a branch' },
  { group: 'In a list or tree', keys: 'arrowleft', label: 'Close a branch' },
  { group: 'In a dialog', keys: 'mod+enter', label: 'Save' },
  { group: 'In a dialog', keys: 'escape', label: 'Close' },
];

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  const working = new Map(useCell(shortcuts).map((shortcut) => [shortcut.keys, shortcut]));
  const all: Omit<Shortcut, 'run'>[] = [...working.values(), ...BUILT_IN];
  const groups = [...new Set(['On this screen', 'Everywhere', ...all.map(({ group }) => group)])]
    .map((title) => ({ title, members: all.filter(({ group }) => group === title) }))
    .filter(({ members }) => members.length > 0);
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      <div className={styles.sheet}>
        {groups.map(({ title, members }) => (
          <Section key={title} title={title}>
            {members.map(({ keys, label }) => (
              <div key={keys} className="row">
                <span className="grow">{label}</span>
                <Kbd keys={keys} />
              </div>
            ))}
          </Section>
        ))}
      </div>
    </Dialog>
  );
}
