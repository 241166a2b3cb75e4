import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { JOBS, type JobLabel } from '../../shared/job-labels.ts';
import { useJob } from '../app/use-job.tsx';
import { isCancelled } from '../data/index.ts';
import { Button, Checkbox, capitalize, Empty, LinkButton, Loading, Scroll } from '../ui/index.ts';
import { isEmpty } from './conditions.ts';
import styles from './forget.module.css';
import { ForgetFrame } from './frame.tsx';
import { places } from './places.ts';
import { PreviewBody } from './preview.tsx';
import { PurgeFooter } from './purge-footer.tsx';
import { ScopeBar } from './scope-bar.tsx';
import { ScopeStart } from './scope-start.tsx';
import { SubjectExportButton } from './subject-export.tsx';
import { type PlanState, usePlan } from './use-plan.ts';
import { usePurging } from './use-purging.ts';

function PlanScope({ plan }: { plan: PlanState }) {
  const { scope, preview, choices } = plan;
  const derived = !preview?.request && (
    <Checkbox isSelected={choices.derived} onChange={(on) => plan.choose({ derived: on })}>
      Include everything derived from these
    </Checkbox>
  );
  if (isEmpty(scope) || preview?.request) {
    return (
      preview && (
        <div className="row wrap">
          <span className="muted">
            Chosen by {preview.conditions.join(' and ')}. What was searched for is not shown here.
          </span>
          {derived}
        </div>
      )
    );
  }
  return (
    <ScopeBar scope={scope} onChange={plan.setScope}>
      {derived}
      {scope.subject && <SubjectExportButton subject={scope.subject} space={scope.space} />}
    </ScopeBar>
  );
}

function Working({ label }: { label: JobLabel }) {
  const { job, progress, canCancel, cancel } = useJob(label, true);
  return (
    <div className={`stack ${styles.working}`}>
      {job ? progress : <Loading label={`${label}…`} />}
      {job && canCancel && <Button onPress={cancel}>Cancel</Button>}
    </div>
  );
}

function NoPreview({ plan, error }: { plan: PlanState; error: Error }) {
  const way = isEmpty(plan.scope) ? (
    <LinkButton to={places.start}>Start again</LinkButton>
  ) : (
    <Button icon={RefreshCw} onPress={plan.previewAgain}>
      Preview again
    </Button>
  );
  if (isCancelled(error)) return <Empty title="The search was cancelled" actions={way} />;
  return (
    <div role="alert" className="fill">
      <Empty title="No preview" actions={way}>
        {capitalize(error.message.replace(/^(plan|id): /, ''))}
      </Empty>
    </div>
  );
}

/** From scope to purge. */
export function PurgePage() {
  const [reason, setReason] = useState('');
  const plan = usePlan();
  const purging = usePurging();
  const { preview, error } = plan;

  if (plan.isStart) {
    return (
      <ForgetFrame step="Scope">
        <Scroll label="Scope">
          <ScopeStart onChoose={plan.setScope} />
        </Scroll>
      </ForgetFrame>
    );
  }

  function body() {
    if (preview) return <PreviewBody preview={preview} plan={plan} />;
    // A purge ends its plan, and that is heard of before the certificate comes.
    if (purging.isUnderWay) return <Working key="purge" label={JOBS.purge} />;
    return error ? <NoPreview plan={plan} error={error} /> : <Working label={JOBS.previewPurge} />;
  }

  const footer = preview && preview.total + preview.exposed > 0 && (
    <PurgeFooter {...{ preview, plan, purging, reason }} onReason={setReason} />
  );
  return (
    <ForgetFrame step="Preview" footer={footer}>
      <Scroll label="Scope and preview">
        <PlanScope plan={plan} />
        {body()}
      </Scroll>
    </ForgetFrame>
  );
}
