import type { Preview } from '../../shared/api/purges.ts';
import { plural } from '../../shared/text.ts';
import { Button, Callout, Section, Stat, Stats, Time, UserLine } from '../ui/index.ts';
import styles from './forget.module.css';
import { PlanGroups } from './plan-groups.tsx';
import { Received } from './received.tsx';
import { SpreadGraph } from './spread-graph.tsx';
import type { PlanState } from './use-plan.ts';

const MOST_NAMED = 12;
const one = (count: number, singular: string, many: string) => (count === 1 ? singular : many);

function Figures({ preview: { matched, derived, calls, exports, held } }: { preview: Preview }) {
  return (
    <Stats>
      <Stat value={matched} label={one(matched, 'item matches', 'items match')} />
      <Stat value={derived} label="derived from them" />
      <Stat value={calls} label={one(calls, 'call was served them', 'calls were served them')} />
      <Stat value={exports} label={one(exports, 'export holds a copy', 'exports hold a copy')} />
      <Stat value={held} label="kept by a legal hold" />
    </Stats>
  );
}

function Searched({ preview: { spaces }, onWiden }: { preview: Preview; onWiden?: () => void }) {
  const others = spaces.length - MOST_NAMED;
  const names = spaces.slice(0, MOST_NAMED).map(({ name }) => name);
  return (
    <div className="row muted small">
      <UserLine text={`Searched ${plural(spaces.length, 'space')}: ${names.join(', ')}`} />
      {others > 0 && <span className="numeric">and {others} more</span>}
      {onWiden && (
        <Button variant="link" onPress={onWiden}>
          Search every space
        </Button>
      )}
    </div>
  );
}

function Warnings({ preview: { total, groups, unreadable, request } }: { preview: Preview }) {
  return (
    <>
      {request && (
        <Callout tone="warning">
          <bdi>{request.by.name}</bdi> asked for this purge <Time at={request.at} format="ago" />. It waits
          for a second person for a day, or until memdesk stops.
        </Callout>
      )}
      {total + groups.stay === 0 && (
        <Callout>
          Nothing stored matches this scope. That says nothing of what an agent has already sent to a model.
        </Callout>
      )}
      {groups.masked > 0 && (
        <Callout tone="warning">
          A secret was masked before storage in {plural(groups.masked, 'item')} below. It can't be searched
          for, but an agent saw it: replace it.
        </Callout>
      )}
      {unreadable > 0 && (
        <Callout tone="warning">
          {plural(unreadable, 'item')} could not be searched, because a key is damaged. Run "memdesk doctor".
        </Callout>
      )}
    </>
  );
}

export function PreviewBody(props: { preview: Preview; plan: PlanState; onWiden?: () => void }) {
  const { preview, plan } = props;
  return (
    <div className={`stack ${styles.preview}`} aria-busy={plan.isBusy}>
      <Figures preview={preview} />
      <Searched {...props} />
      <Warnings preview={preview} />
      {preview.spread.nodes.length > 0 && (
        <Section title="How it spread">
          <SpreadGraph spread={preview.spread} />
        </Section>
      )}
      <PlanGroups preview={preview} plan={plan} />
      <Received {...preview} copyCount={preview.exports + preview.backups} />
    </div>
  );
}
