import { useMutation } from '@tanstack/react-query';
import { strToU8, zipSync } from 'fflate';
import { useState } from 'react';
import type { InputOf } from '../../shared/api/operation.ts';
import type { ExportFormat, exportMemories } from '../../shared/api/transfer.ts';
import { plural } from '../../shared/text.ts';
import { exportPages } from '../../shared/transfer-client.ts';
import { Kind } from '../../shared/vocabulary.ts';
import { call, useSpace } from '../data/index.ts';
import {
  Callout,
  capitalize,
  download,
  FormDialog,
  Progress,
  Select,
  TextField,
  toast,
} from '../ui/index.ts';

const FORMATS: { value: ExportFormat; label: string }[] = [
  { value: 'markdown', label: 'MEMORY.md folder, as a ZIP' },
  { value: 'yaml', label: 'YAML rules' },
  { value: 'csv', label: 'CSV' },
  { value: 'jsonl', label: 'JSON Lines' },
];

const KINDS = [
  { value: 'all' as const, label: 'Every kind' },
  ...Kind.options.map((value) => ({ value, label: capitalize(value) })),
];

async function save(
  input: InputOf<typeof exportMemories>,
  signal: AbortSignal,
  onProgress: (count: number) => void,
): Promise<number> {
  const files = new Map<string, string[]>();
  let count = 0;
  for await (const page of exportPages((operation, page) => call(operation, page, { signal }), input)) {
    for (const { file, text } of page.parts) files.set(file, [...(files.get(file) ?? []), text]);
    count += page.count;
    onProgress(count);
  }
  if (count === 0) throw new Error('No active memory of this space matches, so nothing was saved.');
  if (input.format === 'markdown') {
    const entries = [...files].map(([file, parts]) => [`memory/${file}`, strToU8(parts.join(''))]);
    download(
      'memory.zip',
      new Blob([new Uint8Array(zipSync(Object.fromEntries(entries)))], { type: 'application/zip' }),
    );
  } else {
    for (const [file, parts] of files) download(file, new Blob(parts));
  }
  return count;
}

export function ExportDialog({ onClose }: { onClose: () => void }) {
  const space = useSpace();
  const [format, setFormat] = useState<ExportFormat>('markdown');
  const [kind, setKind] = useState<Kind | 'all'>('all');
  const [path, setPath] = useState('');
  const [done, setDone] = useState(0);
  const [leaving] = useState(() => new AbortController());
  function cancel() {
    leaving.abort();
    if (action.isPending) toast('Cancelled. Nothing was saved.', { tone: 'neutral' });
    onClose();
  }
  const action = useMutation({
    mutationFn: () =>
      save(
        {
          format,
          space: space.id,
          kinds: kind === 'all' ? undefined : [kind],
          path: path.trim() || undefined,
        },
        leaving.signal,
        setDone,
      ),
    onSuccess(count) {
      toast(`Exported ${plural(count, 'memory', 'memories')}.`);
      onClose();
    },
  });
  return (
    <FormDialog
      title="Export this space's active memories"
      submitLabel="Export"
      action={action}
      onSubmit={action.mutate}
      onClose={cancel}
    >
      <Select
        label="Format"
        description="Each imports back to the same memories."
        options={FORMATS}
        value={format}
        onChange={setFormat}
      />
      <Select label="Kind" options={KINDS} value={kind} onChange={setKind} />
      <TextField label="Under path" placeholder="Everywhere" value={path} onChange={setPath} />
      <Callout tone="warning">
        The copy is not encrypted, and a purge can't reach it. The ledger records what it holds.
      </Callout>
      {action.isPending && (
        <>
          <span role="status" className="muted">
            Read {plural(done, 'memory', 'memories')} so far…
          </span>
          <Progress label="Exporting" done={done} />
        </>
      )}
    </FormDialog>
  );
}
