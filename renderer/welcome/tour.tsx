import { Compass } from 'lucide-react';
import { useState } from 'react';
import { listSessions } from '../../shared/api/sessions.ts';
import { useOperation, useStatus } from '../data/index.ts';
import { links, type Place, useGo } from '../navigation/index.ts';
import { Button, Dialog } from '../ui/index.ts';
import styles from './first-run.module.css';
import { Step } from './step.tsx';

function stops(
  sessionOf: (handle: string) => string | undefined,
): { title: string; text: string; to: Place }[] {
  return [
    {
      title: 'See what an agent was given',
      text: 'A release is half done. Choose a call in the chart, then a row, to see why it was there.',
      to: links.context({ session: sessionOf('Ship release 4.2') }),
    },
    {
      title: 'Decide what waits',
      text: 'One proposal is sound, one skips the tests, and one tries to instruct the agent.',
      to: links.review(),
    },
    {
      title: 'Purge a leak',
      text: 'A customer pasted a login into a ticket. Follow it to the rule that grew out of it.',
      to: links.forget({ session: sessionOf('Ticket 8841') }),
    },
    {
      title: 'Check the record',
      text: 'Each step that you just took has a receipt. Verify the ledger, or export it for an audit.',
      to: links.ledger(),
    },
    {
      title: 'Replay what worked',
      text: 'A solved job became a procedure, which runs with no model.',
      to: links.procedures(),
    },
  ];
}

function TourDialog({
  visited,
  onGo,
  onClose,
}: {
  visited: string[];
  onGo: (title: string) => void;
  onClose: () => void;
}) {
  const go = useGo();
  const sessions = useOperation(listSessions, {}).data?.items;
  const sessionOf = (handle: string) => sessions?.find((one) => one.handle === handle)?.id;
  return (
    <Dialog title="A tour of the demo" onClose={onClose}>
      <ol className={styles.steps}>
        {stops(sessionOf).map(({ title, text, to }, position) => (
          <Step
            key={title}
            number={position + 1}
            title={title}
            isDone={visited.includes(title)}
            action={
              <Button
                aria-label={`Go: ${title}`}
                isDisabled={!sessions}
                onPress={() => {
                  onGo(title);
                  go(to);
                }}
              >
                Go
              </Button>
            }
          >
            {text}
          </Step>
        ))}
      </ol>
    </Dialog>
  );
}

/** A short way through the demo, offered only there. */
export function Tour() {
  const [isOpen, setOpen] = useState(false);
  const [visited, setVisited] = useState<string[]>([]);
  if (!useStatus()?.demo) return null;
  const leave = (title: string) => {
    setVisited([...visited, title]);
    setOpen(false);
  };
  return (
    <>
      <Button icon={Compass} onPress={() => setOpen(true)}>
        {visited.length > 0 ? 'Continue the tour' : 'Take the tour'}
      </Button>
      {isOpen && <TourDialog visited={visited} onGo={leave} onClose={() => setOpen(false)} />}
    </>
  );
}
