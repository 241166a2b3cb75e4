import { Pause, Play, ScrollText } from 'lucide-react';
import { useState } from 'react';
import { listReceipts, type ReceiptView } from '../../shared/api/ledger.ts';
import { plural } from '../../shared/text.ts';
import { usePaged } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import {
  Button,
  type Column,
  Empty,
  formatNumber,
  Pane,
  Panes,
  QueryState,
  Tag,
  Time,
  UserLine,
  VirtualTable,
} from '../ui/index.ts';
import { Filters } from './filters.tsx';
import { ReceiptPane } from './receipt-pane.tsx';
import { useFilter } from './use-filter.ts';

function Deed({ did, excerpt, body }: ReceiptView) {
  return (
    <span className="row truncate">
      <span className="truncate" title={did}>
        {did}
      </span>
      {body === 'purged' && <Tag>purged</Tag>}
      {body === 'damaged' && <Tag tone="danger">damaged</Tag>}
      {excerpt && (
        <span className="muted grow row">
          <UserLine text={excerpt} />
        </span>
      )}
    </span>
  );
}

const COLUMNS: Column<ReceiptView>[] = [
  { title: 'Receipt', width: 56, numeric: true, cell: ({ seq }) => formatNumber(seq) },
  { title: 'When', width: 116, cell: ({ at }) => <Time at={at} format="second" /> },
  { title: 'Who', width: 110, cell: ({ actor }) => <UserLine text={actor.name} /> },
  { title: 'What', cell: (receipt) => <Deed {...receipt} /> },
];

/** For when no detail pane takes the room. */
const WIDE_COLUMNS: Column<ReceiptView>[] = [
  ...COLUMNS,
  { title: 'Space', width: 120, cell: ({ space }) => space && <UserLine text={space.name} /> },
  {
    title: 'Tokens',
    width: 60,
    numeric: true,
    cell: ({ tokens }) => tokens !== undefined && formatNumber(tokens),
  },
];

export function ReceiptList() {
  const [params, setParams] = useRouteParams();
  const { filter } = useFilter();
  const [paused, setPaused] = useState(false);
  const receipts = usePaged(listReceipts, filter, { live: !paused });
  const detail = params.memory ? undefined : params.receipt;
  const empty = (
    <Empty title="No receipt matches" icon={ScrollText}>
      Widen the filter, or choose "Show all receipts".
    </Empty>
  );
  return (
    <>
      <Filters>
        <span className="grow" />
        {receipts.data && <span className="muted">{plural(receipts.data.total, 'receipt')}</span>}
        <Button variant="quiet" icon={paused ? Play : Pause} onPress={() => setPaused(!paused)}>
          {paused ? 'Resume' : 'Pause'}
        </Button>
      </Filters>
      <Panes id="ledger">
        <Pane id="list" minSize={280}>
          <QueryState query={receipts} empty={empty}>
            {({ items }) => (
              <VirtualTable
                label="Receipts"
                items={items}
                columns={detail || params.memory ? COLUMNS : WIDE_COLUMNS}
                keyOf={({ seq }) => String(seq)}
                selectedKey={params.receipt}
                onSelect={({ seq }, how) => setParams({ receipt: seq, memory: undefined }, how)}
                paging={receipts}
                scrollResetKey={JSON.stringify(filter)}
              />
            )}
          </QueryState>
        </Pane>
        {detail && (
          <Pane id="detail" size="34%" minSize={280}>
            <ReceiptPane seq={detail} onClose={() => setParams({ receipt: undefined })} />
          </Pane>
        )}
      </Panes>
    </>
  );
}
