import { Bot, KeyRound, MessagesSquare, UserRound } from 'lucide-react';
import { useState } from 'react';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { listPurgeRequests } from '../../shared/api/purges.ts';
import { listQuarantines } from '../../shared/api/quarantines.ts';
import { plural } from '../../shared/text.ts';
import { useOperation, usePaged } from '../data/index.ts';
import { Link } from '../navigation/index.ts';
import { Button, Callout, TextField, Time } from '../ui/index.ts';
import type { Typed } from './condition-field.tsx';
import styles from './forget.module.css';
import { places } from './places.ts';
import { ConditionDialog } from './scope-bar.tsx';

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

/** The first step, with the usual ways to begin. */
export function ScopeStart({ onChoose }: { onChoose: (scope: Scope) => void }) {
  const [text, setText] = useState('');
  const [adding, setAdding] = useState<Typed>();
  return (
    <div className={`stack ${styles.start}`}>
      <h2>What should be forgotten?</h2>
      <p className="muted">
        You will see what matches, what grew out of it and who was given it. Nothing changes until you
        confirm.
      </p>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          if (text.trim()) onChoose({ text });
        }}
      >
        <div className="grow">
          <TextField
            label="Text to find"
            hideLabel
            placeholder="A password, a name, any text"
            value={text}
            onChange={setText}
          />
        </div>
        <Button type="submit" variant="primary" isDisabled={!text.trim()}>
          Preview
        </Button>
      </form>
      <div className="row wrap">
        <Button icon={MessagesSquare} onPress={() => setAdding('session')}>
          A session
        </Button>
        <Button icon={UserRound} onPress={() => setAdding('subject')}>
          A subject
        </Button>
        <Button icon={Bot} onPress={() => setAdding('agent')}>
          An agent's writes
        </Button>
        <Button icon={KeyRound} onPress={() => onChoose({ secrets: true })}>
          Scan for secrets
        </Button>
      </div>
      <Unfinished />
      {adding && <ConditionDialog name={adding} onAdd={onChoose} onClose={() => setAdding(undefined)} />}
    </div>
  );
}
