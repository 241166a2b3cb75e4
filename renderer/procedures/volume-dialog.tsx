import { useState } from 'react';
import { type Right, setVolume, type VolumeView } from '../../shared/api/volumes.ts';
import { call, useAction, useSpace } from '../data/index.ts';
import { Checkbox, FormDialog, type Option, Select, TextField, toast, UserLine } from '../ui/index.ts';
import { useAgentsHere } from './server-dialogs.tsx';

export const RIGHTS: Record<Right, string> = {
  write: 'Read and write',
  read: 'Read only',
  none: 'No access',
};

const OPTIONS = Object.entries(RIGHTS).map(([value, label]) => ({ value, label })) as Option<Right>[];
const USUAL = { value: 'usual', label: 'As the others' } as const;

export function VolumeDialog({ volume, onClose }: { volume?: VolumeView; onClose: () => void }) {
  const space = useSpace().id;
  const [name, setName] = useState(volume?.name ?? '');
  const [folder, setFolder] = useState(volume?.folder ?? '');
  const [onDemand, setOnDemand] = useState(volume?.onDemand ?? true);
  const [access, setAccess] = useState<Right>(volume?.access ?? 'read');
  const [agents, setAgents] = useState(volume?.agents ?? {});
  const save = useAction(setVolume, { quiet: true });
  function setRight(agent: string, right: Right | 'usual') {
    const { [agent]: _, ...others } = agents;
    setAgents(right === 'usual' ? others : { ...others, [agent]: right });
  }
  async function submit() {
    const changed = folder === (volume?.folder ?? '') ? undefined : folder.trim() || null;
    if (!(await save.run({ space, volume: name, folder: changed, onDemand, access, agents }))) return;
    onClose();
    // What a folder brought in, or took out, is not undone by naming the old one again.
    const before = volume &&
      changed === undefined && { onDemand: volume.onDemand, access: volume.access, agents: volume.agents };
    toast('The volume is saved.', {
      undo: before ? () => call(setVolume, { space, volume: name, ...before }) : undefined,
    });
  }
  return (
    <FormDialog
      title={volume ? `Rules of /${volume.name}` : 'New volume'}
      submitLabel="Save"
      action={save}
      isDisabled={!name.trim()}
      onSubmit={submit}
      onClose={onClose}
    >
      {!volume && (
        <TextField
          label="Name"
          description="The first segment of its memories' paths."
          autoFocus
          value={name}
          onChange={setName}
        />
      )}
      <TextField
        label="Local folder"
        description="Optional: a full path. Its text files are mirrored and watched, and the volume is read-only."
        mono
        value={folder}
        onChange={setFolder}
      />
      <Checkbox isSelected={onDemand} onChange={setOnDemand}>
        On demand: out of contexts until an agent mounts it
      </Checkbox>
      <Select label="Agents' right" options={OPTIONS} value={access} onChange={setAccess} />
      {useAgentsHere().map((agent) => (
        <div key={agent.id} className="row">
          <UserLine text={agent.name} grow />
          <Select
            label={`Right of ${agent.name}`}
            hideLabel
            width={160}
            options={[USUAL, ...OPTIONS]}
            value={agents[agent.id] ?? 'usual'}
            onChange={(right) => setRight(agent.id, right)}
          />
        </div>
      ))}
    </FormDialog>
  );
}
