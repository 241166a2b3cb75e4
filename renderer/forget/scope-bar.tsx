import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { listAgents } from '../../shared/api/agents.ts';
import type { Scope } from '../../shared/api/purge-scope.ts';
import { getSession } from '../../shared/api/sessions.ts';
import { isId } from '../../shared/ids.ts';
import { plural } from '../../shared/text.ts';
import { useAll, useOperation, useSpaces } from '../data/index.ts';
import { FilterChip } from '../ledger/filter-chip.tsx';
import { Button, formatTime, Menu, UserLine } from '../ui/index.ts';
import { ConditionDialog, type Typed } from './condition-dialog.tsx';
import { CONDITIONS, type Condition, conditionsOf } from './conditions.ts';

function useValueInWords(name: Condition, scope: Scope): string | undefined {
  const { ids = [], session = '' } = scope;
  const spaces = useSpaces();
  const agents = useAll(listAgents, {}).data ?? [];
  const isSessionId = name === 'session' && isId(session, 'ses');
  const handle = useOperation(getSession, isSessionId ? { id: session } : undefined).data?.handle;
  if (name === 'secrets') return undefined;
  if (name === 'ids') return ids.length > 2 ? `one of ${plural(ids.length, 'item')}` : ids.join(' or ');
  const value = scope[name] ?? '';
  if (name === 'from' || name === 'to') return formatTime(value);
  if (name === 'session') return handle ?? value;
  const known = name === 'space' || name === 'agent' ? [...spaces, ...agents] : [];
  return known.find(({ id }) => id === value)?.name ?? value;
}

function Chip({ name, scope, onRemove }: { name: Condition; scope: Scope; onRemove: () => void }) {
  const value = useValueInWords(name, scope);
  return (
    <FilterChip label={CONDITIONS[name]} onRemove={onRemove}>
      {value !== undefined && <UserLine text={value} />}
    </FilterChip>
  );
}

const STANDING = ['subject', 'session', 'agent', 'path', 'ids', 'from', 'to', 'space'] as const;
const ANY = ['text', ...STANDING, 'secrets'] as const;

interface Props {
  scope: Scope;
  /** A hold stands for good, so it can't search by text. */
  isForHold?: boolean;
  onChange: (scope: Scope) => void;
  children?: ReactNode;
}

/** A scope as chips, all of which must hold. */
export function ScopeBar({ scope, isForHold, onChange, children }: Props) {
  const [adding, setAdding] = useState<Typed>();
  const items = (isForHold ? STANDING : ANY).map((name) => ({
    label: name === 'secrets' ? CONDITIONS[name] : `${CONDITIONS[name]}…`,
    isChosen: scope[name] !== undefined,
    onAction: () => (name === 'secrets' ? onChange({ ...scope, secrets: true }) : setAdding(name)),
  }));
  return (
    <div className="row wrap">
      {conditionsOf(scope).map((name) => (
        <Chip
          key={name}
          name={name}
          scope={scope}
          onRemove={() => onChange({ ...scope, [name]: undefined })}
        />
      ))}
      <Menu items={items}>
        <Button icon={Plus}>Filter</Button>
      </Menu>
      {children}
      {adding && (
        <ConditionDialog
          name={adding}
          onAdd={(part) => onChange({ ...scope, ...part })}
          onClose={() => setAdding(undefined)}
        />
      )}
    </div>
  );
}
