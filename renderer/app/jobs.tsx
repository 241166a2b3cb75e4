import { cancelJob, type Job } from '../../shared/api/status.ts';
import { useAction, useStatus } from '../data/index.ts';
import { Button, formatNumber, formatPercent, Progress } from '../ui/index.ts';
import styles from './frame.module.css';

function JobProgress({ job: { id, label, step, done, total, cancellable } }: { job: Job }) {
  const cancel = useAction(cancelJob);
  return (
    <div className={styles.job}>
      {label}
      {step && <span className="muted">{step}</span>}
      <Progress label={label} done={done} total={total} />
      <div className="row">
        <span className="grow truncate muted">
          {total ? formatPercent(done / total) : done > 0 && formatNumber(done)}
        </span>
        {cancellable && (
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
