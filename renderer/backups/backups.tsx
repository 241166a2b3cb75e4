import { useState } from 'react';
import { type BackupView, listBackups, makeBackup, SHORTEST_PASSPHRASE } from '../../shared/api/backups.ts';
import { seqOf } from '../../shared/ids.ts';
import { JOBS } from '../../shared/job-labels.ts';
import { plural } from '../../shared/text.ts';
import { useJob } from '../app/use-job.tsx';
import { useAction, usePaged } from '../data/index.ts';
import { places } from '../forget/places.ts';
import { Link, links } from '../navigation/index.ts';
import { NameLink } from '../people/name-link.tsx';
import { useNewPassphrase } from '../people/new-passphrase.tsx';
import {
  Button,
  CodeBlock,
  type Column,
  FormDialog,
  formatBytes,
  QueryState,
  Section,
  Table,
  Tag,
  TextField,
  Time,
  toast,
  UserText,
} from '../ui/index.ts';

function NewBackup({ suggestedFile, onClose }: { suggestedFile: string; onClose: () => void }) {
  const [file, setFile] = useState(suggestedFile);
  const { fields, passphrase } = useNewPassphrase({
    autoFocus: true,
    shortest: SHORTEST_PASSPHRASE,
    note: "memdesk doesn't keep it, and can't restore without it.",
  });
  const backup = useAction(makeBackup, { quiet: true });
  const job = useJob(JOBS.backUp, backup.isPending);
  async function submit() {
    const made = passphrase && (await backup.run({ file: file.trim(), passphrase }));
    if (!made) return;
    toast(`Backed up ${plural(made.receipt, 'receipt')} (${formatBytes(made.bytes)}).`);
    onClose();
  }
  return (
    <FormDialog
      title="Make a backup"
      submitLabel="Back up"
      action={backup}
      isDisabled={!file.trim() || !passphrase}
      onSubmit={submit}
      onClose={job.cancelThen(onClose)}
    >
      <TextField
        label="File"
        mono
        value={file}
        onChange={setFile}
        description="A full path to a new file, best on another disk."
      />
      {fields}
      {job.progress}
    </FormDialog>
  );
}

const COLUMNS: Column<BackupView>[] = [
  {
    title: 'Made',
    width: 110,
    cell: ({ id, at }) => (
      <Link to={links.receipt(seqOf(id))}>
        <Time at={at} />
      </Link>
    ),
  },
  { title: 'By', width: 110, cell: ({ by }) => <NameLink {...by} /> },
  {
    title: 'Written to',
    cell: ({ file }) => (file ? <UserText text={file} /> : <span className="muted">Path purged</span>),
  },
  {
    title: 'Purges since',
    width: 110,
    cell: ({ purgesSince }) =>
      purgesSince > 0 ? (
        <Link to={places.view('purges')}>
          <Tag tone="warning">{plural(purgesSince, 'purge')}</Tag>
        </Link>
      ) : (
        <span className="muted">None</span>
      ),
  },
];

export function Backups() {
  const backups = usePaged(listBackups, {});
  const [isOpen, setOpen] = useState(false);
  const make = (
    <Button variant="primary" isDisabled={!backups.data} onPress={() => setOpen(true)}>
      Make a backup…
    </Button>
  );
  return (
    <>
      <Section title="Made so far" actions={make}>
        <QueryState
          query={backups}
          empty={<p className="muted">No backup has been made of this data folder.</p>}
        >
          {({ items }) => <Table label="Backups" items={items} keyOf={({ id }) => id} columns={COLUMNS} />}
        </QueryState>
        {backups.hasMore && <Button onPress={backups.loadMore}>Show older backups</Button>}
        <p className="muted">
          A purge doesn't reach a backup that was made before it. Its certificate lists such backups, so that
          you can delete them.
        </p>
      </Section>
      <Section title="Restore">
        <p className="muted">
          Quit memdesk first. An empty folder gets the backup, and a new signing key. The folder that the
          backup came from gets only what it has lost, and keeps its later receipts and purges.
        </p>
        <CodeBlock label="Restore command" text="memdesk restore FILE --data-dir FOLDER" />
      </Section>
      {isOpen && backups.data && (
        <NewBackup suggestedFile={backups.data.suggestedFile} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
