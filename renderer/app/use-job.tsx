import { cancelJob, type Job } from '../../shared/api/status.ts';
import { MemdeskError, useAction, useStatus } from '../data/index.ts';
import { formatPercent, Progress, toast } from '../ui/index.ts';

export const isCancelled = (error: unknown): boolean =>
  error instanceof MemdeskError && error.code === 'cancelled';

function JobSteps({ job: { label, step, done, total, cancellable } }: { job: Job }) {
  return (
    <div className="section">
      <div className="row">
        <span className="grow" role="status">
          {step ?? label}…{!cancellable && ' This can no longer be cancelled.'}
        </span>
        {total ? <span className="muted numeric">{formatPercent(done / total)}</span> : null}
      </div>
      <Progress label={label} done={done} total={total} />
    </div>
  );
}

/** The job that a pending request has started, known by its label. The runtime shows it only once it is long. */
export function useJob(label: string, isPending: boolean) {
  const job = useStatus()?.jobs?.findLast((one) => isPending && one.label === label);
  const cancelling = useAction(cancelJob);

  /** Resolves to whether the job was stopped. */
  async function cancel(): Promise<boolean> {
    if (!job?.cancellable || !(await cancelling.run({ id: job.id }))) return false;
    toast('Cancelled.', { tone: 'neutral' });
    return true;
  }

  return {
    progress: job && <JobSteps job={job} />,
    canCancel: job?.cancellable === true,
    cancel,
    /** For a dialog, whose Cancel must not hide work that goes on. */
    cancelThen: (close: () => void) => async () => {
      if (!isPending || (await cancel())) close();
    },
  };
}
