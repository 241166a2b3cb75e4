import { useState } from 'react';
import type { DateOrder, ImportReport } from '../../shared/api/transfer.ts';
import { JOBS } from '../../shared/job-labels.ts';
import { plural } from '../../shared/text.ts';
import { useJob } from '../app/use-job.tsx';
import { useOnPurge, useSpace } from '../data/index.ts';
import { Button, Callout, ErrorState, Progress, Screen, Select, toast, UserLine } from '../ui/index.ts';
import { type Chosen, chosen } from './chosen.ts';
import { Report } from './report.tsx';
import styles from './transfer.module.css';
import { type Reading, useImport } from './use-import.ts';

const DATE_ORDERS: { value: DateOrder; label: string }[] = [
  { value: 'day-first', label: '03/05 is 3 May' },
  { value: 'month-first', label: '03/05 is 5 March' },
];

const ENCODINGS = [
  { value: 'windows-1252', label: 'Western' },
  { value: 'macintosh', label: 'Western (old Mac)' },
  { value: 'windows-1250', label: 'Central European' },
  { value: 'windows-1251', label: 'Cyrillic' },
  { value: 'shift_jis', label: 'Japanese' },
  { value: 'gbk', label: 'Simplified Chinese' },
  { value: 'big5', label: 'Traditional Chinese' },
  { value: 'euc-kr', label: 'Korean' },
];

const close = () => chosen.set(undefined);

function Working({ label, done = 0, total }: { label: string; done?: number; total?: number }) {
  return (
    <div className={styles.working}>
      <span role="status">{label}…</span>
      <Progress label={label} done={done} total={total} />
    </div>
  );
}

/** Asks only what a file has left open. */
function Questions({
  report,
  reading,
  onChange,
}: {
  report: ImportReport;
  reading: Reading;
  onChange: (reading: Reading) => void;
}) {
  const asks = (option: keyof Reading) =>
    reading[option] !== undefined ||
    report.remarks.items.some(({ message }) => message.includes(`--${option}`));
  if (!asks('dates') && !asks('encoding')) return null;
  return (
    <div className="row">
      {asks('dates') && (
        <Select
          label="Dates"
          width={200}
          placeholder="Choose an order"
          options={DATE_ORDERS}
          value={reading.dates}
          onChange={(dates) => onChange({ ...reading, dates })}
        />
      )}
      {asks('encoding') && (
        <Select
          label="Encoding"
          width={200}
          placeholder="Choose an encoding"
          options={ENCODINGS}
          value={reading.encoding}
          onChange={(encoding) => onChange({ ...reading, encoding })}
        />
      )}
    </div>
  );
}

export function ImportPreview({ choice }: { choice: Chosen }) {
  const space = useSpace();
  const [reading, setReading] = useState<Reading>({});
  const [result, setResult] = useState<ImportReport>();
  const { upload, preview, error, isImporting, run } = useImport(choice, reading);
  const importing = useJob(JOBS.import, isImporting);
  const { job: survey } = useJob(JOBS.previewImport, upload.plan !== undefined && !preview && !error);
  useOnPurge(() => result && close());
  const report = result ?? preview;

  async function confirm() {
    const done = await run();
    if (!done) return;
    toast(`Imported ${plural(done.count, 'item')}.`);
    // Only a refusal that the preview couldn't foresee, such as full pins, is worth staying for.
    if (done.remarks.total > (preview?.remarks.total ?? 0)) setResult(done);
    else close();
  }

  function body() {
    if (isImporting) return <div className={styles.working}>{importing.progress}</div>;
    if (error) return <ErrorState error={error} onRetry={upload.again} />;
    if (!upload.plan) return <Working label="Opening the files" done={upload.sent} total={upload.total} />;
    if (!report) return <Working label="Reading" done={survey?.done} total={survey?.total} />;
    return (
      <Report
        key={JSON.stringify([reading, result !== undefined])}
        plan={upload.plan}
        report={report}
        isDone={result !== undefined}
      >
        {report.count === 0 && (
          <Callout>
            {report.duplicates > 0
              ? 'Nothing here is new to this space.'
              : 'This holds nothing to import. The remarks say why.'}
          </Callout>
        )}
        {choice.passedOver > 0 && (
          <span className="muted">
            Passed over {plural(choice.passedOver, 'file')} whose ending is not that of a format.
          </span>
        )}
        {!result && <Questions report={report} reading={reading} onChange={setReading} />}
      </Report>
    );
  }

  const footer = result ? (
    <>
      <span className="grow muted">
        The import is done. The remarks say what could not be stored as it was.
      </span>
      <Button variant="primary" onPress={close}>
        Close
      </Button>
    </>
  ) : (
    <>
      <span className="grow muted">
        {isImporting
          ? 'If you stop, what is imported by then stays, and can be undone under Past imports.'
          : "This space's agents are served the memories at once. You can undo this."}
      </span>
      {isImporting ? (
        <Button isDisabled={!importing.canCancel} onPress={importing.cancelThen(close)}>
          Stop
        </Button>
      ) : (
        <Button onPress={close}>Cancel</Button>
      )}
      <Button variant="primary" onPress={confirm} isDisabled={!preview?.count || isImporting}>
        {preview?.count ? `Import ${plural(preview.count, 'item')}` : 'Import'}
      </Button>
    </>
  );
  return (
    <Screen
      title="Import"
      detail={
        <UserLine
          text={`${result ? 'Result' : 'Preview'} of ${plural(choice.files.length, 'file')}, into ${space.name}`}
        />
      }
      footer={footer}
    >
      {body()}
    </Screen>
  );
}
