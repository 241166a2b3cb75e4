import { useState } from 'react';
import { type AuditFormat, exportAudit } from '../../shared/api/audit.ts';
import { listReceipts } from '../../shared/api/ledger.ts';
import { seqOf } from '../../shared/ids.ts';
import { JOBS } from '../../shared/job-labels.ts';
import { plural } from '../../shared/text.ts';
import { useJob } from '../app/use-job.tsx';
import { useAction, useOperation } from '../data/index.ts';
import { nounOf } from '../navigation/index.ts';
import { Callout, Checkbox, FormDialog, Segmented } from '../ui/index.ts';
import { CheckElsewhere } from './check-elsewhere.tsx';
import { saveFile } from './save-file.ts';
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

function Coverage() {
  const { filter, isFiltered } = useFilter();
  const { involving, ...others } = filter;
  if (!isFiltered) return <p>It covers the whole ledger.</p>;
  const caveat = "A part of the ledger doesn't prove that nothing was left out.";
  if (!involving || Object.values(others).some(Boolean))
    return <p>It follows the ledger's filter. {caveat}</p>;
  return (
    <p>
      It covers {nounOf(involving)} {seqOf(involving)}: who wrote it, who decided on it, who was given it and
      what derives from it. {caveat}
    </p>
  );
}

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const { filter } = useFilter();
  const total = useOperation(listReceipts, { ...filter, limit: 1 }).data?.total;
  const [format, setFormat] = useState<AuditFormat>('bundle');
  const [content, setContent] = useState(false);
  const exporting = useAction(exportAudit, { quiet: true });
  const job = useJob(JOBS.exportReceipts, exporting.isPending);

  async function submit() {
    const file = await exporting.run({ filter, format, content });
    saveFile(file);
    if (file) onClose();
  }

  return (
    <FormDialog
      title="Export for audit"
      submitLabel={total === undefined ? 'Export' : `Export ${plural(total, 'receipt')}`}
      action={exporting}
      isDisabled={total === 0}
      onSubmit={submit}
      onClose={job.cancelThen(onClose)}
    >
      <Coverage />
      <Segmented label="Format" options={FORMATS} value={format} onChange={setFormat} />
      <p className="muted">{FORMATS.find(({ value }) => value === format)?.about}</p>
      <Checkbox isSelected={content} onChange={setContent}>
        Include the text of memories, turns and queries
      </Checkbox>
      {content && (
        <Callout tone="warning">
          A purge can't reach an exported file. Its certificate will list this export.
        </Callout>
      )}
      {format === 'bundle' && <CheckElsewhere what="bundle" />}
      {job.progress}
    </FormDialog>
  );
}
