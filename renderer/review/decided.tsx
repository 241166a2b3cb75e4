import { History } from 'lucide-react';
import { type DecisionView, listDecisions, undoDecisions } from '../../shared/api/review.ts';
import { useAction, useCan, usePaged } from '../data/index.ts';
import { useRouteParams } from '../navigation/index.ts';
import {
  Button,
  type Column,
  Empty,
  QueryState,
  Tag,
  Time,
  toast,
  UserLine,
  useShortcut,
  VirtualTable,
} from '../ui/index.ts';
import { changeInWords } from './queue-row.tsx';

const COLUMNS: Column<DecisionView>[] = [
  {
    title: 'Decision',
    width: 84,
    cell: ({ decision }) => <Tag tone={decision === 'approved' ? 'good' : 'danger'}>{decision}</Tag>,
  },
  { title: 'Proposal', cell: ({ text }) => <UserLine text={text} /> },
  {
    title: 'Kind',
    width: 96,
    cell: (one) => <span className="muted">{changeInWords({ ...one, isEdit: false })}</span>,
  },
  { title: 'Reason', cell: ({ reason = '' }) => <UserLine text={reason} /> },
  { title: 'By', width: 90, cell: ({ by }) => <UserLine text={by.name} /> },
  { title: 'When', width: 104, cell: ({ at }) => <Time at={at} /> },
];

export function Decided({ space }: { space: string | undefined }) {
  const [params, setParams] = useRouteParams();
  const decisions = usePaged(listDecisions, { space });
  const action = useAction(undoDecisions);
  const mayUndo = useCan(undoDecisions);
  const selected = decisions.items.find(({ receipt }) => String(receipt) === params.receipt);

  async function undo({ receipt }: DecisionView) {
    if (await action.run({ receipts: [receipt] })) toast('Undone. It waits again.');
  }
  useShortcut('u', 'Undo the selected decision', () => selected && undo(selected), {
    enabled: mayUndo && selected?.canUndo === true,
  });
  const undoColumn: Column<DecisionView> = {
    title: 'Undo',
    width: 48,
    cell: (one) =>
      one.canUndo && (
        <Button variant="link" excludeFromTabOrder isPending={action.isPending} onPress={() => undo(one)}>
          Undo
        </Button>
      ),
  };
  const empty = (
    <Empty title="Nothing has been decided yet" icon={History}>
      Approvals and rejections are listed here, where they can be undone.
    </Empty>
  );
  return (
    <QueryState query={decisions} empty={empty}>
      {({ items }) => (
        <VirtualTable
          label="Decisions"
          items={items}
          columns={mayUndo ? [...COLUMNS, undoColumn] : COLUMNS}
          keyOf={({ receipt }) => receipt}
          selectedKey={selected?.receipt}
          onSelect={({ receipt, id }, how) => setParams({ receipt, memory: id }, how)}
          onEndReached={decisions.loadMore}
        />
      )}
    </QueryState>
  );
}
