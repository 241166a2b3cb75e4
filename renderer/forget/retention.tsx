import { useState } from 'react';
import {
  getRetention,
  previewRetention,
  type RetentionPreview,
  type RetentionRule,
  runRetention,
  setRetention,
} from '../../shared/api/retention.ts';
import { JOBS } from '../../shared/job-labels.ts';
import { plural } from '../../shared/text.ts';
import { useJob } from '../app/use-job.tsx';
import { useAction, useCan, useOperation, usePaged, useSpace } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import {
  Button,
  Callout,
  Confirm,
  formatNumber,
  QueryState,
  Scroll,
  Section,
  Stat,
  Stats,
  Tag,
  Toolbar,
  toast,
  UserLine,
} from '../ui/index.ts';
import styles from './forget.module.css';
import { ForgetFrame } from './frame.tsx';
import { ItemRow } from './item-row.tsx';
import { places } from './places.ts';
import { RetentionRulesTable } from './retention-rules.tsx';

function Due({ due, onMore }: { due: RetentionPreview; onMore?: () => void }) {
  const { pinned, held, quarantined } = due.spared;
  const home = useSpace().id;
  return (
    <div className="stack">
      <Stats>
        <Stat value={due.purge} label="to purge" />
        <Stat value={due.archive} label="to archive" />
        <Stat value={pinned + held + quarantined} label="spared" />
      </Stats>
      {pinned + held + quarantined > 0 && (
        <p className="muted small">
          Old enough, but spared:{' '}
          <Link to={links.memories({ pinned: 1 })}>{formatNumber(pinned)} pinned</Link>,{' '}
          <Link to={places.view('holds')}>{formatNumber(held)} under a legal hold</Link>,{' '}
          <Link to={places.view('quarantines')}>{formatNumber(quarantined)} quarantined</Link>.
        </p>
      )}
      {due.total === 0 ? (
        <p className="muted">Under these rules, nothing is due now.</p>
      ) : (
        <div className={styles.groups}>
          <ul aria-label="Due now">
            {due.items.map((item) => (
              <ItemRow
                key={item.id}
                item={item}
                home={home}
                mark={<Tag tone={item.fate === 'purge' ? 'danger' : 'warning'}>{item.fate}</Tag>}
              />
            ))}
          </ul>
        </div>
      )}
      {onMore && <Button onPress={onMore}>More</Button>}
    </div>
  );
}

const isOutOfOrder = ({ archiveAfterDays = 0, purgeAfterDays }: RetentionRule) =>
  purgeAfterDays !== undefined && purgeAfterDays <= archiveAfterDays;

export function RetentionPage() {
  const { id, name } = useSpace();
  const saved = useOperation(getRetention, { id });
  const [draft, setDraft] = useState<RetentionRule[]>();
  const [isConfirming, setConfirming] = useState(false);
  const rules = draft ?? saved.data?.rules;
  const wrong = rules?.find(isOutOfOrder);
  const preview = usePaged(previewRetention, rules && !wrong ? { id, rules, limit: 25 } : undefined);
  const save = useAction(setRetention, { quiet: true });
  const restore = useAction(setRetention);
  const run = useAction(runRetention, { quiet: true });
  const job = useJob(JOBS.applyRetention, run.isPending);
  const [canSave, canRun] = [useCan(setRetention), useCan(runRetention)];
  const due = preview.isPlaceholderData ? undefined : preview.data;

  async function saveDraft(next: RetentionRule[]) {
    const before = saved.data?.rules ?? [];
    if (!(await save.run({ id, rules: next }))) return;
    toast('Saved. The rules apply within the hour, and every hour after that.', {
      undo: () => restore.run({ id, rules: before }),
    });
    setDraft(undefined);
    setConfirming(false);
  }

  async function apply() {
    const done = await run.run({ id });
    if (!done) return;
    toast(`${plural(done.archived, 'item')} archived, ${plural(done.purged, 'item')} purged.`);
    setConfirming(false);
  }

  const footer = canRun && (
    <>
      <span className="grow muted">
        Pins, holds and quarantines are spared. What was derived from an expired item stays.
      </span>
      {draft && <Button onPress={() => setDraft(undefined)}>Discard changes</Button>}
      <Button
        variant="primary"
        isDisabled={!due || (!draft && due.total === 0)}
        onPress={() => setConfirming(true)}
      >
        {draft ? 'Save rules…' : 'Apply now…'}
      </Button>
    </>
  );
  return (
    <ForgetFrame view="retention" footer={footer}>
      <Toolbar>
        <span className={`row ${styles.lead}`}>
          <span className="numeric">These rules apply every hour in</span>{' '}
          <strong className="row">
            <UserLine text={name} />
          </strong>
          {!canSave && <span className="numeric">· An owner changes them.</span>}
        </span>
      </Toolbar>
      <QueryState query={saved}>
        {() => (
          <Scroll label="Retention in this space">
            <div className={styles.retention}>
              <Section title="Days since the last change">
                <RetentionRulesTable rules={rules ?? []} isReadOnly={!canSave} onChange={setDraft} />
              </Section>
              <Section title="What these rules take now">
                {wrong ? (
                  <Callout tone="danger">
                    Each {wrong.kind} must be archived before it is purged. Give it more days.
                  </Callout>
                ) : (
                  <QueryState query={preview}>
                    {(page) => <Due due={page} onMore={preview.hasMore ? preview.loadMore : undefined} />}
                  </QueryState>
                )}
              </Section>
            </div>
          </Scroll>
        )}
      </QueryState>
      {isConfirming && due && (
        <Confirm
          title={draft ? 'Save these rules?' : 'Apply retention now?'}
          submitLabel={draft ? 'Save rules' : 'Apply now'}
          danger={due.purge > 0}
          action={draft ? save : run}
          onSubmit={() => (draft ? saveDraft(draft) : apply())}
          onClose={job.cancelThen(() => setConfirming(false))}
        >
          <p>
            {draft ? 'Within the hour, they purge' : 'It purges'} {plural(due.purge, 'item')} for good and{' '}
            {draft ? 'archive' : 'archives'} {plural(due.archive, 'item')}.
            {draft && ' Others follow as they expire.'}
          </p>
          {job.progress}
          {run.isPending && <p className="muted small">Cancelling stops it, and undoes nothing.</p>}
        </Confirm>
      )}
    </ForgetFrame>
  );
}
