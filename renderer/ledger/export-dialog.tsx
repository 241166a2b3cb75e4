import { useState } from 'react';
import {
  type AuditFormat,
  exportAudit,
  getVerifier,
  saveCheckpoint,
  type TextFile,
} from '../../shared/api/audit.ts';
import { listReceipts } from '../../shared/api/ledger.ts';
import { plural } from '../../shared/text.ts';
import { useAction, useOperation } from '../data/index.ts';
import { Button, Callout, Checkbox, download, FormDialog, Segmented, toast } from '../ui/index.ts';
import { useFilter } from './use-filter.ts';

const FORMATS = [
  {
    value: 'bundle',
    label: 'Bundle',
    about: 'Receipts with their proofs and a signed checkpoint. Anyone can verify it on another computer.',
  },
  {
    value: 'report',
    label: 'Printable report',
    about: 'Plain sentences with names, as a page to read or print. It holds no proofs.',
  },
  { value: 'csv', label: 'CSV', about: 'A row for each receipt, for a spreadsheet. It holds no proofs.' },
] as const;

function save(file: TextFile | undefined): void {
  if (!file) return;
  download(file.name, file.text, file.mediaType);
  toast(`Saved ${file.name}`);
}

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const { filter, isFiltered } = useFilter();
  const total = useOperation(listReceipts, { ...filter, limit: 1 }).data?.total;
  const [format, setFormat] = useState<AuditFormat>('bundle');
  const [content, setContent] = useState(false);
  const exporting = useAction(exportAudit, { quiet: true });
  const checkpoint = useAction(saveCheckpoint);
  const verifier = useAction(getVerifier);

  async function submit() {
    const file = await exporting.run({ filter, format, content });
    save(file);
    if (file) onClose();
  }

  return (
    <FormDialog
      title="Export for audit"
      submitLabel={total === undefined ? 'Export' : `Export ${plural(total, 'receipt')}`}
      action={exporting}
      onSubmit={submit}
      onClose={onClose}
    >
      <Segmented label="Format" options={FORMATS} value={format} onChange={setFormat} />
      <p className="muted">
        {FORMATS.find(({ value }) => value === format)?.about}{' '}
        {isFiltered
          ? "It follows the ledger's filter, and so doesn't prove completeness."
          : 'It covers the whole ledger.'}
      </p>
      <Checkbox isSelected={content} onChange={setContent}>
        Include the text of memories, turns and queries
      </Checkbox>
      {content && (
        <Callout tone="warning">
          A purge can't reach an exported file. Its certificate will list this export.
        </Callout>
      )}
      <div className="card padded stack">
        <b>To check a bundle without trusting this computer</b>
        <p className="muted">
          Save the key and a checkpoint now, and keep them elsewhere. The verifier then shows whether a later
          bundle has the same signer, and whether any earlier receipt has changed.
        </p>
        <div className="row wrap">
          <Button onPress={() => void checkpoint.run({}).then(save)}>Save key and checkpoint</Button>
          <Button onPress={() => void verifier.run({}).then(save)}>Save the offline verifier</Button>
        </div>
      </div>
    </FormDialog>
  );
}
