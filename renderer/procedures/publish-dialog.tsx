import { useState } from 'react';
import type { z } from 'zod';
import type { Published } from '../../shared/api/procedures.ts';
import { plural } from '../../shared/text.ts';
import { useSpace, useSpaces } from '../data/index.ts';
import { FormDialog, Select, toast } from '../ui/index.ts';

interface PublishProps {
  action: { isPending: boolean; error: Error | null };
  publish: (to: string) => Promise<z.infer<typeof Published> | undefined>;
  onClose: () => void;
}

export function PublishDialog({ action, publish, onClose }: PublishProps) {
  const here = useSpace().id;
  const others = useSpaces().flatMap(({ id, name }) => (id === here ? [] : { value: id, label: name }));
  const [to, setTo] = useState<string>();
  async function submit() {
    const counts = to && (await publish(to));
    if (!counts) return;
    toast(`${plural(counts.proposed, 'copy', 'copies')} sent for review, ${counts.unchanged} unchanged.`);
    onClose();
  }
  return (
    <FormDialog
      title="Publish to another space"
      submitLabel="Publish"
      action={action}
      isDisabled={!to}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>The copy waits for review there. A purge of the original lists it.</p>
      <Select
        label="Space"
        options={others}
        value={to}
        onChange={setTo}
        description={others.length === 0 && 'There is no other space yet.'}
      />
    </FormDialog>
  );
}
