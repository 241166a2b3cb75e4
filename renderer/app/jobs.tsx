import { cancelJob, type Job } from '../../shared/api/status.ts';
import { useAction, useCan, useStatus } from '../data/index.ts';
import { Button, formatNumber, formatPercent, Progress } from '../ui/index.ts';
import styles from './frame.module.css';

function JobProgress({ job: { id, label, done, total } }: { job: Job }) {
  const cancel = useAction(cancelJob);
  const canCancel = useCan(cancelJob);
  return (
    <div className={styles.job}>
      {label}
      <Progress label={label} done={done} total={total} />
      <div className="row">
        <span className="grow truncate muted">
          {total ? formatPercent(done / total) : done > 0 && formatNumber(done)}
        </span>
        {canCancel && (
          <Button
            variant="link"
            aria-label={`Cancel: ${label}`}
            isPending={cancel.isPending}
            onPress={() => cancel.run({ id })}
          >
            Cancel
          </Button>
        )}
      </div>
    </div>
  );
}

export function Jobs() {
  return useStatus()?.jobs?.map((job) => <JobProgress key={job.id} job={job} />);
}
