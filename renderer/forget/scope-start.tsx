import { Bot, Ellipsis, KeyRound, UserRound } from 'lucide-react';
import { useState } from 'react';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { listPurgeRequests } from '../../shared/api/purges.ts';
import { listQuarantines } from '../../shared/api/quarantines.ts';
import { listSessions } from '../../shared/api/sessions.ts';
import { isId } from '../../shared/ids.ts';
import { plural } from '../../shared/text.ts';
import { useOperation, usePaged, useSpace, useSpaces } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import { Button, Callout, Menu, SearchField, Section, Time, UserLine } from '../ui/index.ts';
import { ConditionDialog, type Typed } from './condition-dialog.tsx';
import { CONDITIONS } from './conditions.ts';
import styles from './forget.module.css';
import { places } from './places.ts';

const RECENT = 6;
const RARER = ['session', 'path', 'ids', 'from', 'to', 'space'] as const;

/** A leak is a leak in every space, but one tenant's "ana" or "/hr" is not another's. */
const meansOneSpace = ({ subject, path, session, from, to }: Scope): boolean =>
  Boolean(subject || path || from || to || (session && !isId(session, 'ses')));

function Unfinished() {
  const requests = usePaged(listPurgeRequests, { limit: 20 });
  const quarantines = useOperation(listQuarantines, { limit: 1 }).data?.total ?? 0;
  return (
    <>
      {requests.items.map(({ plan, by, at, count }) => (
        <Callout key={plan} tone="warning" actions={<Link to={places.plan(plan)}>Open the request</Link>}>
          <bdi>{by.name}</bdi> asked <Time at={at} format="ago" /> to purge {plural(count, 'item')}, and a
          second person must confirm.
        </Callout>
      ))}
      {requests.hasMore && <Button onPress={requests.loadMore}>More requests</Button>}
      {quarantines > 0 && (
        <Callout actions={<Link to={places.view('quarantines')}>Show</Link>}>
          {plural(quarantines, 'quarantine is', 'quarantines are')} in force.
        </Callout>
      )}
    </>
  );
}

function RecentSessions({ onOther }: { onOther: () => void }) {
  const sessions = useOperation(listSessions, { limit: RECENT }).data?.items ?? [];
  const hasSeveral = useSpaces().length > 1;
  if (sessions.length === 0) return null;
  const other = (
    <Button variant="link" onPress={onOther}>
      Another session…
    </Button>
  );
  return (
    <Section title="Or all of a recent session" actions={other}>
      <ul className={styles.groups}>
        {sessions.map(({ id, handle, agent, space, lastAt }) => (
          <li key={id}>
            <Link to={links.forget({ session: id })} className={styles.session}>
              <UserLine text={handle} />
              <span className="row muted">
                <UserLine text={agent.name} />
              </span>
              <span className="row muted">{hasSeveral && <UserLine text={space.name} />}</span>
              <span className="muted numeric">
                <Time at={lastAt} format="ago" />
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** The first step, with the usual ways to begin. */
export function ScopeStart({ onChoose }: { onChoose: (scope: Scope) => void }) {
  const [text, setText] = useState('');
  const [adding, setAdding] = useState<Typed>();
  const space = useSpace().id;
  const find = () => text.trim() && onChoose({ text: text.trim() });
  const rarer = RARER.map((name) => ({ label: `${CONDITIONS[name]}…`, onAction: () => setAdding(name) }));
  return (
    <div className={styles.start}>
      <div className="stack">
        <h2 className={styles.title}>What should be forgotten?</h2>
        <p className="muted">
          First you see what matches, what grew out of it and who got it. Nothing changes yet.
        </p>
        <div className="row">
          <SearchField
            autoFocus
            label="Text to find"
            placeholder="A password, a name, any text, in any space"
            value={text}
            onChange={setText}
            onSubmit={find}
          />
          <Button variant="primary" isDisabled={!text.trim()} onPress={find}>
            Preview
          </Button>
        </div>
        <div className="row wrap">
          <Button icon={UserRound} onPress={() => setAdding('subject')}>
            A subject
          </Button>
          <Button icon={Bot} onPress={() => setAdding('agent')}>
            An agent's writes
          </Button>
          <Button icon={KeyRound} onPress={() => onChoose({ secrets: true })}>
            Scan for secrets
          </Button>
          <Menu items={rarer}>
            <Button icon={Ellipsis}>Other filters</Button>
          </Menu>
        </div>
        <Unfinished />
      </div>
      <RecentSessions onOther={() => setAdding('session')} />
      {adding && (
        <ConditionDialog
          name={adding}
          isFirst
          onAdd={(scope) => onChoose(meansOneSpace(scope) ? { ...scope, space } : scope)}
          onClose={() => setAdding(undefined)}
        />
      )}
    </div>
  );
}
