import { useState } from 'react';
import { suspendAgent } from '../../shared/api/agents.ts';
import type { Preview } from '../../shared/api/purges.ts';
import { startQuarantine } from '../../shared/api/quarantines.ts';
import { plural } from '../../shared/text.ts';
import { useAction } from '../data/index.ts';
import { Checkbox, FormDialog, toast } from '../ui/index.ts';

/** Stops the spread while the purge is being decided. */
export function QuarantineDialog({
  preview,
  reason,
  onClose,
}: {
  preview: Preview;
  reason: string;
  onClose: () => void;
}) {
  const quarantine = useAction(startQuarantine, { quiet: true });
  const suspend = useAction(suspendAgent);
  const [suspects, setSuspects] = useState<readonly string[]>([]);
  const writers = preview.writers.filter(({ state }) => state === 'active');

  async function submit() {
    const started = await quarantine.run({ plan: preview.plan, reason: reason.trim() || undefined });
    if (!started) return;
    toast(`${plural(started.count, 'item')} quarantined. Lift it under Quarantines.`);
    for (const id of suspects) await suspend.run({ id });
    onClose();
  }

  return (
    <FormDialog
      title={`Quarantine ${plural(preview.exposed, 'item')}`}
      submitLabel="Quarantine"
      action={{ error: quarantine.error, isPending: quarantine.isPending || suspend.isPending }}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        From now on no agent is given them, even those that a legal hold keeps. Nothing is destroyed, and
        lifting the quarantine puts them back as they were.
      </p>
      {writers.map(({ id, name }) => (
        <Checkbox
          key={id}
          isSelected={suspects.includes(id)}
          onChange={(on) => setSuspects(on ? [...suspects, id] : suspects.filter((other) => other !== id))}
        >
          <span className="truncate">
            Also suspend <bdi>{name}</bdi>, until someone resumes it under Agents
          </span>
        </Checkbox>
      ))}
    </FormDialog>
  );
}
