import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { createAgent } from '../../shared/api/agents.ts';
import { writeMemory } from '../../shared/api/memories.ts';
import { NewAgent } from '../agents/new-agent.tsx';
import { Slot } from '../app/contributions.tsx';
import { useCan, useStatus } from '../data/index.ts';
import { links } from '../navigation/index.ts';
import { Button, LinkButton } from '../ui/index.ts';
import styles from './first-run.module.css';

interface StepProps {
  number: number;
  title: string;
  isDone?: boolean;
  action?: ReactNode;
  children: ReactNode;
}

function Step({ number, title, isDone, action, children }: StepProps) {
  return (
    <li className={styles.step}>
      <span className={styles.number} data-tone={isDone ? 'good' : 'neutral'}>
        {isDone ? <Check role="img" aria-label="Done" /> : number}
      </span>
      <div className="grow">
        <strong>{title}</strong>
        <p className="muted">{children}</p>
      </div>
      {action}
    </li>
  );
}

/** What to do next in an empty app. The steps tick themselves off. */
export function FirstRun() {
  const status = useStatus();
  const [isCreating, setCreating] = useState(false);
  const hasAgent = Boolean(status?.agents?.total);
  const hasMemory = Boolean(status?.memories);
  const canCreate = useCan(createAgent);
  const canWrite = useCan(writeMemory);
  return (
    <div className={styles.panel}>
      <div>
        <h2 className={styles.title}>Give your agents a memory that you can see</h2>
        <p className="muted">
          memdesk serves memory to agents, and keeps a receipt of all that they write and are given. It all
          stays on this machine.
        </p>
      </div>
      <Slot name="firstRun" props={{}} />
      <ol className={styles.steps}>
        <Step
          number={1}
          title="Create an agent"
          isDone={hasAgent}
          action={
            canCreate && (
              <Button variant={hasAgent ? 'default' : 'primary'} onPress={() => setCreating(true)}>
                New agent
              </Button>
            )
          }
        >
          It gets a token of its own, so that every write has a name on it.
        </Step>
        <Step
          number={2}
          title="Connect it"
          isDone={Boolean(status?.agents?.connected)}
          action={hasAgent && <LinkButton to={links.agents()}>Open Agents</LinkButton>}
        >
          Paste its settings into any MCP client, and restart that client.
        </Step>
        <Step
          number={3}
          title="Ask it to remember something"
          isDone={hasMemory}
          action={
            hasMemory ? (
              <LinkButton to={links.memories()}>Open Memories</LinkButton>
            ) : (
              canWrite && <LinkButton to={links.memories({ dialog: 'new' })}>Write one yourself</LinkButton>
            )
          }
        >
          Facts show in Memories at once. Rules and constraints wait in Review until you approve them.
        </Step>
      </ol>

      {!status?.demo && (
        <p className="muted">
          To look around first, run <code className={styles.command}>memdesk --demo</code>. It opens made-up
          data in a folder of its own.
        </p>
      )}
      {isCreating && <NewAgent onClose={() => setCreating(false)} />}
    </div>
  );
}
