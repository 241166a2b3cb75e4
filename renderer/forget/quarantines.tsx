import { ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { liftQuarantine, listQuarantines, type QuarantineView } from '../../shared/api/quarantines.ts';
import { plural } from '../../shared/text.ts';
import { useAction, useCan, usePaged } from '../data/index.ts';
import {
  Button,
  Empty,
  formatNumber,
  LinkButton,
  QueryState,
  Scroll,
  Table,
  Time,
  UserText,
} from '../ui/index.ts';
import { ForgetFrame } from './frame.tsx';
import { places } from './places.ts';
import { ReasonDialog } from './reason-dialog.tsx';

function Actions({ id, count }: QuarantineView) {
  const [isLifting, setLifting] = useState(false);
  const lift = useAction(liftQuarantine, { quiet: true });
  if (!useCan(liftQuarantine)) return null;
  return (
    <div className="row">
      <LinkButton small to={places.quarantine(id)}>
        Preview purge
      </LinkButton>
      <Button small onPress={() => setLifting(true)}>
        Lift…
      </Button>
      {isLifting && (
        <ReasonDialog
          verb="Lift"
          title="Lift the quarantine?"
          action={lift}
          id={id}
          onClose={() => setLifting(false)}
        >
          {plural(count, 'item')} can be given to agents again, unless another quarantine has them too.
        </ReasonDialog>
      )}
    </div>
  );
}

export function QuarantinesPage() {
  const quarantines = usePaged(listQuarantines, {});
  const empty = (
    <Empty icon={ShieldCheck} title="Nothing is quarantined">
      To withdraw items from every agent while you look into them, preview a purge and choose Quarantine
      first.
    </Empty>
  );
  return (
    <ForgetFrame view="quarantines">
      <QueryState query={quarantines} empty={empty}>
        {({ items }) => (
          <Scroll label="Quarantines in force">
            <p className="muted">No agent is given these items. Nothing has been destroyed.</p>
            <Table
              label="Quarantines"
              items={items}
              keyOf={({ id }) => id}
              columns={[
                { title: 'Since', width: 150, cell: ({ at }) => <Time at={at} /> },
                { title: 'By', width: 160, cell: ({ by }) => <UserText text={by.name} /> },
                { title: 'Reason', cell: ({ reason = '' }) => <UserText text={reason} limit={200} /> },
                { title: 'Items', width: 80, numeric: true, cell: ({ count }) => formatNumber(count) },
                { title: 'Actions', width: 190, cell: (quarantine) => <Actions {...quarantine} /> },
              ]}
            />
            {quarantines.hasMore && <Button onPress={quarantines.loadMore}>More</Button>}
          </Scroll>
        )}
      </QueryState>
    </ForgetFrame>
  );
}
