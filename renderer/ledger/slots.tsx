import type { AgentView } from '../../shared/api/agents.ts';
import { rollBack } from '../../shared/api/history.ts';
import { listVersions, type MemoryView } from '../../shared/api/memories.ts';
import type { Slots } from '../app/contributions.tsx';
import { useOperation } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import { Fact, Section } from '../ui/index.ts';
import { RollbackButton } from './rollback.tsx';

function MemoryRollback({ memory }: { memory: MemoryView }) {
  const versions =
    useOperation(listVersions, memory.version > 1 ? { id: memory.id } : undefined).data?.items ?? [];
  const earlier = versions.filter(
    ({ state, change, text }) => state === 'accepted' && change === 'text' && text !== memory.text,
  );
  if (earlier.length === 0) return null;
  return (
    <Section title="Roll back">
      <div className="row wrap">
        {earlier.map(({ version }) => (
          <RollbackButton key={version} scope={{ memory: memory.id, version }}>
            To version {version}…
          </RollbackButton>
        ))}
      </div>
    </Section>
  );
}

function AgentRollback({ agent }: { agent: AgentView }) {
  return (
    <Section title="Roll back">
      <div className="row">
        <RollbackButton scope={{ agent: agent.id }}>Undo what it wrote…</RollbackButton>
      </div>
    </Section>
  );
}

function MemoryProof({ memory: { id, space } }: { memory: MemoryView }) {
  return (
    <Fact label="Proof">
      <Link to={links.ledger({ involving: id, space: space.id, dialog: 'export' })}>
        Export its receipts…
      </Link>
    </Fact>
  );
}

export default {
  memoryReceipt: [{ id: 'proof', order: 90, component: MemoryProof }],
  memoryDetail: [{ id: 'rollback', order: 90, needs: rollBack, component: MemoryRollback }],
  agentDetail: [{ id: 'rollback', order: 90, needs: rollBack, component: AgentRollback }],
  commands: [
    { label: 'Verify the ledger', to: { path: '/ledger', params: { verify: 1 } } },
    { label: 'Export for audit', to: links.ledger({ dialog: 'export' }) },
    { label: 'Show memories as of a time', to: links.ledger({ view: 'state' }) },
    { label: 'Compare two times', to: links.ledger({ view: 'difference' }) },
  ],
} satisfies Slots;
