import { useState } from 'react';
import { createAgent } from '../../shared/api/agents.ts';
import { useAction, useSpace } from '../data/index.ts';
import { FormDialog } from '../ui/index.ts';
import { type AgentDraft, AgentForm, isComplete } from './agent-form.tsx';
import { ConnectAgentDialog } from './mcp-settings.tsx';

/** Asks for a name, then shows the token. `onClose` gets the agent's id if one was created. */
export function NewAgent({ onClose }: { onClose: (created?: string) => void }) {
  const [draft, setDraft] = useState<AgentDraft>({ name: '', spaces: [useSpace().id] });
  const [created, setCreated] = useState<{ id: string; token: string }>();
  const create = useAction(createAgent, { quiet: true });
  if (created) return <ConnectAgentDialog token={created.token} onClose={() => onClose(created.id)} />;
  return (
    <FormDialog
      title="New agent"
      submitLabel="Create agent"
      action={create}
      isDisabled={!isComplete(draft)}
      onSubmit={async () => setCreated(await create.run({ ...draft, name: draft.name.trim() }))}
      onClose={() => onClose()}
    >
      <AgentForm draft={draft} onChange={setDraft} />
    </FormDialog>
  );
}
