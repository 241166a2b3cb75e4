import { History } from 'lucide-react';
import { type DecisionView, listDecisions, undoDecisions } from '../../shared/api/review.ts';
import { useAction, useCan, usePaged, useSpaces } from '../data/index.ts';
import { Link, links, useRouteParams } from '../navigation/index.ts';
import { NameLink } from '../people/name-link.tsx';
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
import styles from './review.module.css';

function Proposal(decision: DecisionView) {
  const hasSeveral = useSpaces().length > 1;
  return (
    <div className={styles.row}>
      <div className="row">
        <UserLine text={decision.text} />
      </div>
      <div className={`row small muted ${styles.meta}`}>
        <span className={styles.kind}>{changeInWords({ ...decision, isEdit: false })}</span>
        {hasSeveral && <UserLine text={`in ${decision.space.name}`} />}
        {decision.reason && <UserLine text={`· Reason: ${decision.reason}`} />}
      </div>
    </div>
  );
}

const COLUMNS: Column<DecisionView>[] = [
  {
    title: 'Decision',
    width: 72,
    cell: ({ decision }) => <Tag tone={decision === 'approved' ? 'good' : 'danger'}>{decision}</Tag>,
  },
  { title: 'Proposal', cell: (one) => <Proposal {...one} /> },
  { title: 'By', width: 110, cell: ({ by }) => <NameLink {...by} tabIndex={-1} /> },
  {
    title: 'When',
    width: 104,
    cell: ({ at, receipt }) => (
      <Link to={links.receipt(receipt)} tabIndex={-1}>
        <Time at={at} />
      </Link>
    ),
  },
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
  // The memory's pane takes the room, and says who decided and when.
  const shown = params.memory ? COLUMNS.slice(0, 2) : COLUMNS;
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
          rowHeight={52}
          columns={mayUndo ? [...shown, undoColumn] : shown}
          keyOf={({ receipt }) => receipt}
          selectedKey={selected?.receipt}
          onSelect={({ receipt, id }, how) => setParams({ receipt, memory: id }, how)}
          paging={decisions}
        />
      )}
    </QueryState>
  );
}
