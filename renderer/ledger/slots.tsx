import type { AgentView } from '../../shared/api/agents.ts';
import { rollBack } from '../../shared/api/history.ts';
import { listVersions, type MemoryView } from '../../shared/api/memories.ts';
import type { Slots } from '../app/contributions.tsx';
import { useOperation } from '../data/index.ts';
import { Section } from '../ui/index.ts';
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

const ledger = (params: Record<string, string>) => ({ path: '/ledger', params });

export default {
  memoryDetail: [{ id: 'rollback', order: 90, needs: rollBack, component: MemoryRollback }],
  agentDetail: [{ id: 'rollback', order: 90, needs: rollBack, component: AgentRollback }],
  commands: [
    { label: 'Verify the ledger', to: ledger({ verify: '1' }) },
    { label: 'Export for audit', to: ledger({ dialog: 'export' }) },
    { label: 'Show memories as of a time', to: ledger({ view: 'state' }) },
    { label: 'Compare two times', to: ledger({ view: 'difference' }) },
  ],
} satisfies Slots;
