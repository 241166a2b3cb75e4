import { useState } from 'react';
import { resumeAgent, suspendAgent } from '../../shared/api/agents.ts';
import { liftQuarantine, startQuarantine } from '../../shared/api/quarantines.ts';
import { JOBS } from '../../shared/job-labels.ts';
import { plural } from '../../shared/text.ts';
import { useJob } from '../app/use-job.tsx';
import { useAction } from '../data/index.ts';
import { Checkbox, FormDialog, TextField, toast, UserLine } from '../ui/index.ts';
import type { PurgeProps } from './confirm-purge.tsx';
import styles from './forget.module.css';

/** Stops the spread while the purge is being decided. */
export function QuarantineDialog({
  preview,
  reason,
  onReason,
  onClose,
}: PurgeProps & { onClose: () => void }) {
  const [needsReason] = useState(reason.trim() === '');
  const quarantine = useAction(startQuarantine, { quiet: true });
  const suspend = useAction(suspendAgent);
  const lift = useAction(liftQuarantine);
  const resume = useAction(resumeAgent);
  const job = useJob(JOBS.quarantine, quarantine.isPending);
  const [suspects, setSuspects] = useState<readonly string[]>([]);
  const writers = preview.writers.filter(({ state }) => state === 'active');

  async function undo(id: string) {
    await lift.run({ id, reason: 'Undone just after it began' });
    for (const suspect of suspects) await resume.run({ id: suspect });
  }

  async function submit() {
    const started = await quarantine.run({ plan: preview.plan, reason: reason.trim() || undefined });
    if (!started) return;
    for (const id of suspects) await suspend.run({ id });
    toast(`${plural(started.count, 'item')} quarantined.`, { undo: () => undo(started.id) });
    onClose();
  }

  return (
    <FormDialog
      title="Quarantine what this scope takes"
      submitLabel="Quarantine"
      action={{ error: quarantine.error, isPending: quarantine.isPending || suspend.isPending }}
      onSubmit={submit}
      onClose={job.cancelThen(onClose)}
    >
      <p>
        This withdraws <strong>{plural(preview.exposed, 'item')}</strong> from every agent, counting summaries
        and what a legal hold keeps. Nothing is destroyed, and lifting the quarantine puts them back as they
        were.
      </p>
      {needsReason && (
        <TextField autoFocus label="Reason (optional)" maxLength={2000} value={reason} onChange={onReason} />
      )}
      {writers.map(({ id, name }) => (
        <Checkbox
          key={id}
          isSelected={suspects.includes(id)}
          onChange={(on) => setSuspects(on ? [...suspects, id] : suspects.filter((other) => other !== id))}
        >
          <span className={`row ${styles.sentence}`}>
            <span className="numeric">Also suspend</span> <UserLine text={name} />
          </span>
        </Checkbox>
      ))}
      {writers.length > 0 && (
        <p className="muted small">A suspended agent is cut off until someone resumes it under Agents.</p>
      )}
      {job.progress}
    </FormDialog>
  );
}
