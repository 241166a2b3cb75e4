import { useQuery } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useState } from 'react';
import { cancelJob, getStatus, type Job } from '../../shared/api/status.ts';
import type { JobLabel } from '../../shared/job-labels.ts';
import { operationQuery, useAction } from '../data/index.ts';
import { formatPercent, Progress, useDebounced } from '../ui/index.ts';

/** A change is heard of only once the screen's slowest read is through, which can take seconds. */
const POLL_MS = 300;
/** Work that ends sooner shows no progress, so that a dialog doesn't jump. */
const LONG_MS = 300;

function JobSteps({ label, job, isCancelling }: { label: JobLabel; job?: Job; isCancelling: boolean }) {
  const { step = label, done = 0, total, cancellable = true } = job ?? {};
  return (
    <div className="section">
      <div className="row">
        <span className="grow" role="status">
          {isCancelling && cancellable ? 'Cancelling' : step}…
          {!cancellable && ' This can no longer be cancelled.'}
        </span>
        {total ? <span className="muted numeric">{formatPercent(done / total)}</span> : null}
      </div>
      <Progress label={label} done={done} total={total} />
    </div>
  );
}

/**
 * The job that a pending request has started. The runtime lists it only once it is long, so a cancel that
 * comes sooner is kept until then. The request's own reply says whether it came in time.
 */
export function useJob(label: JobLabel, isPending: boolean) {
  const { data: job } = useQuery({
    ...operationQuery(getStatus, {}),
    refetchInterval: isPending && POLL_MS,
    select: ({ jobs }) => jobs?.findLast((one) => isPending && one.label === label),
  });
  // It is refused only past the point of no return, which the progress then says.
  const { run: stop } = useAction(cancelJob, { quiet: true });
  const [cancelling, setCancelling] = useState<{ afterwards?: () => void }>();
  const isLong = useDebounced(isPending, LONG_MS) && isPending;
  const toStop = cancelling && job?.cancellable ? job.id : undefined;
  const onEnded = useEffectEvent(() => {
    setCancelling(undefined);
    cancelling?.afterwards?.();
  });

  useEffect(() => {
    if (toStop) void stop({ id: toStop });
  }, [toStop, stop]);
  useEffect(() => {
    if (!isPending) onEnded();
  }, [isPending]);

  return {
    job,
    progress: isLong && <JobSteps label={label} job={job} isCancelling={cancelling !== undefined} />,
    canCancel: !cancelling && job?.cancellable !== false,
    cancel: () => setCancelling({}),
    /** For a dialog, whose Cancel must not hide work that goes on. */
    cancelThen: (close: () => void) => () => (isPending ? setCancelling({ afterwards: close }) : close()),
  };
}
