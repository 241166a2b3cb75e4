import { Plus, Scale } from 'lucide-react';
import { useState } from 'react';
import { type HoldView, listHolds, placeHold, releaseHold } from '../../shared/api/holds.ts';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { holdInWords } from '../../shared/purge-words.ts';
import { useAction, useCan, usePaged, useSpace } from '../data/index.ts';
import {
  Button,
  Empty,
  FormDialog,
  formatTime,
  QueryState,
  Scroll,
  Table,
  TextField,
  Time,
  Toolbar,
  UserText,
} from '../ui/index.ts';
import { isEmpty } from './conditions.ts';
import { ForgetFrame } from './frame.tsx';
import { ReasonDialog } from './reason-dialog.tsx';
import { ScopeBar } from './scope-bar.tsx';

const OFFERED = ['subject', 'session', 'agent', 'path', 'ids', 'from', 'to', 'space'] as const;

function PlaceHold({ onClose }: { onClose: () => void }) {
  const place = useAction(placeHold, { quiet: true });
  const [name, setName] = useState('');
  const [scope, setScope] = useState<Scope>({ space: useSpace().id });
  return (
    <FormDialog
      title="Place a legal hold"
      submitLabel="Place hold"
      action={place}
      isDisabled={!name.trim() || isEmpty(scope)}
      onSubmit={async () => (await place.run({ name, scope })) && onClose()}
      onClose={onClose}
    >
      <TextField
        autoFocus
        label="Name"
        description="Such as a case number. A hold's name, subject and path can never be purged."
        maxLength={256}
        value={name}
        onChange={setName}
      />
      <ScopeBar scope={scope} offered={OFFERED} onChange={setScope} />
      <p className="muted small">
        It keeps all that meets every filter, now or later, until an owner releases it.
      </p>
    </FormDialog>
  );
}

function Release({ id }: HoldView) {
  const [isOpen, setOpen] = useState(false);
  const release = useAction(releaseHold, { quiet: true });
  if (!useCan(releaseHold)) return null;
  return (
    <>
      <Button small onPress={() => setOpen(true)}>
        Release…
      </Button>
      {isOpen && (
        <ReasonDialog
          verb="Release"
          title="Release the hold?"
          action={release}
          id={id}
          onClose={() => setOpen(false)}
        >
          What it keeps can be purged again, and retention takes what has expired within the hour.
        </ReasonDialog>
      )}
    </>
  );
}

export function HoldsPage() {
  const holds = usePaged(listHolds, {});
  const [isPlacing, setPlacing] = useState(false);
  const canPlace = useCan(placeHold);
  const empty = (
    <Empty icon={Scale} title="No hold is in force">
      Place one when a dispute or an inquiry requires that something be kept.
    </Empty>
  );
  return (
    <ForgetFrame view="holds">
      <Toolbar>
        <span className="grow muted">
          A legal hold stops retention and purges. It does not stop a quarantine.
        </span>
        {canPlace && (
          <Button icon={Plus} onPress={() => setPlacing(true)}>
            Place a hold…
          </Button>
        )}
      </Toolbar>
      <QueryState query={holds} empty={empty}>
        {({ items }) => (
          <Scroll label="Holds in force">
            <Table
              label="Holds"
              items={items}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Name', cell: ({ name }) => <UserText text={name} /> },
                { title: 'Keeps', cell: (hold) => <UserText text={holdInWords(hold, formatTime)} /> },
                { title: 'By', width: 140, cell: ({ by }) => <UserText text={by.name} /> },
                { title: 'Since', width: 140, cell: ({ at }) => <Time at={at} /> },
                { title: 'Actions', width: 100, cell: (hold) => <Release {...hold} /> },
              ]}
            />
            {holds.hasMore && <Button onPress={holds.loadMore}>More</Button>}
          </Scroll>
        )}
      </QueryState>
      {isPlacing && <PlaceHold onClose={() => setPlacing(false)} />}
    </ForgetFrame>
  );
}
