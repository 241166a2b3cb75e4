import { FileUp } from 'lucide-react';
import { useEffect, useState } from 'react';
import { planImport } from '../../shared/api/transfer.ts';
import type { Slots } from '../app/contributions.tsx';
import { useGo } from '../navigation/index.ts';
import { LinkButton, toastError } from '../ui/index.ts';
import { chooseDropped } from './chosen.ts';
import styles from './transfer.module.css';

const HERE = { path: '/transfer' };

/** Files may be dropped on any screen, unless a dialog is open or something else takes them. */
function DropAnywhere() {
  const [isOver, setOver] = useState(false);
  const go = useGo();
  useEffect(() => {
    function claim(event: DragEvent): DataTransfer | undefined {
      if (event.defaultPrevented || !event.dataTransfer?.types.includes('Files')) return undefined;
      // The browser would otherwise leave the app to show the file.
      event.preventDefault();
      return document.querySelector('[role=dialog], [role=alertdialog]') ? undefined : event.dataTransfer;
    }
    const listening = new AbortController();
    const on = (
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      listener: (event: DragEvent) => void,
    ) => window.addEventListener(type, listener, { signal: listening.signal });
    // Without this, a drop is lost when what lies under the pointer has just changed.
    on('dragenter', claim);
    on('dragover', (event) => setOver(claim(event) !== undefined));
    on('dragleave', (event) => event.relatedTarget === null && setOver(false));
    on('drop', (event) => {
      setOver(false);
      const transfer = claim(event);
      if (transfer) chooseDropped(transfer).then(() => go(HERE), toastError);
    });
    return () => listening.abort();
  }, [go]);
  return (
    isOver && (
      <div className={styles.dropCover}>
        <FileUp size={28} aria-hidden />
        Drop to see what it would add
      </div>
    )
  );
}

function ImportButton() {
  return (
    <LinkButton to={HERE} icon={FileUp}>
      Import
    </LinkButton>
  );
}

function ImportHint() {
  return (
    <div className="row">
      <span className="muted grow">
        Have memory already? Bring in CLAUDE.md, MEMORY.md, transcripts and more.
      </span>
      <ImportButton />
    </div>
  );
}

export default {
  overlay: [{ id: 'drop-to-import', needs: planImport, component: DropAnywhere }],
  memoriesActions: [{ id: 'import', needs: planImport, component: ImportButton }],
  firstRun: [{ id: 'import', needs: planImport, component: ImportHint }],
  commands: [
    { label: 'Import files', needs: planImport, to: HERE },
    { label: 'Export memories', to: { ...HERE, params: { dialog: 'export' } } },
  ],
} satisfies Slots;
