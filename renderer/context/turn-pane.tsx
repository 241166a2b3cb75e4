import { useState } from 'react';
import { type CallView, listGiven } from '../../shared/api/context.ts';
import { previewPurge } from '../../shared/api/purges.ts';
import { getTurn, readTurn, type TurnView } from '../../shared/api/turns.ts';
import { excerpt, plural } from '../../shared/text.ts';
import { useCan, useOperation, usePaged } from '../data/index.ts';
import { ReceiptLink } from '../memories/versions.tsx';
import { Link, links, Ref, useRouteDialog } from '../navigation/index.ts';
import {
  Button,
  Dialog,
  Fact,
  Facts,
  formatNumber,
  LinkButton,
  QueryState,
  Section,
  Tag,
  TextField,
  Time,
  UserLine,
  UserText,
  useDebounced,
} from '../ui/index.ts';
import styles from './context.module.css';
import { Detail } from './detail.tsx';
import { RewindAndBranch } from './rewind.tsx';
import { Why } from './why.tsx';
import { tagOf } from './words.ts';

const SHOWN_CHARACTERS = 600;
const TOKENS_AT_ONCE = 10_000;

function WholeTurn({ id, onClose }: { id: string; onClose: () => void }) {
  const [typed, setTyped] = useState('');
  const [from, setFrom] = useState(0);
  const match = useDebounced(typed) || undefined;
  const query = useOperation(
    readTurn,
    { id, match, from, budget: TOKENS_AT_ONCE },
    { live: false, keepPrevious: true },
  );
  const next = query.data?.next;
  const footer = (
    <>
      {from > 0 && <Button onPress={() => setFrom(0)}>Back to the start</Button>}
      {next !== undefined && <Button onPress={() => setFrom(next)}>Next part</Button>}
      <Button onPress={onClose}>Done</Button>
    </>
  );
  function find(text: string) {
    setTyped(text);
    setFrom(0);
  }
  return (
    <Dialog wide title="The whole turn" footer={footer} onClose={onClose}>
      <TextField label="Show only the lines that hold" value={typed} onChange={find} autoFocus />
      <QueryState query={query}>
        {({ parts }) => (
          <div className={styles.text}>
            <UserText
              mono
              limit={100_000}
              text={parts.map(({ text }) => text).join('\n') || 'No line holds that.'}
            />
          </div>
        )}
      </QueryState>
    </Dialog>
  );
}

/** Answers "which memory allowed that?". */
function GivenBefore({ turn }: { turn: string }) {
  const given = usePaged(listGiven, { id: turn, limit: 20 });
  return (
    <Section title="Memories it had been given">
      <QueryState
        query={given}
        empty={<p className="muted">None: the session had been given no memory before this.</p>}
      >
        {({ items }) => (
          <ul className={styles.list}>
            {items.map((item) => (
              <li key={item.id} className="row">
                <Link to={links.memory(item.id)} className="grow row">
                  <UserLine text={item.text || '(purged)'} />
                </Link>
                <Tag tone={tagOf(item).tone}>{tagOf(item).tag}</Tag>
              </li>
            ))}
          </ul>
        )}
      </QueryState>
      {given.hasMore && (
        <Button variant="link" onPress={given.loadMore}>
          Show more
        </Button>
      )}
    </Section>
  );
}

function TurnBody({ turn, session, call }: { turn: TurnView; session?: string; call?: CallView }) {
  const whole = useRouteDialog('turn');
  const canPurge = useCan(previewPurge) && turn.withheld !== 'purged';
  const { id, usage, masked } = turn;
  const isCut = turn.length > SHOWN_CHARACTERS;
  return (
    <>
      <div className="stack">
        <div className="row wrap">
          <Tag tone="accent">{turn.role}</Tag>
          {turn.tool && <UserLine text={turn.tool} />}
          {turn.error && <Tag tone="danger">failed</Tag>}
          {turn.untrusted && <Tag title="A tool's result may hold anything">untrusted</Tag>}
          {turn.withheld && <Tag tone="danger">{turn.withheld}</Tag>}
        </div>
        {turn.arguments && <UserText text={turn.arguments} limit={300} mono />}
        <UserText text={excerpt(turn.text, SHOWN_CHARACTERS)} mono={turn.role === 'tool'} />
        {isCut && (
          <Button variant="link" onPress={whole.open}>
            Read all {formatNumber(turn.length)} characters
          </Button>
        )}
        {whole.isOpen && <WholeTurn id={id} onClose={whole.close} />}
        <RewindAndBranch point={id} session={session ?? turn.session} />
      </div>
      <Why call={call} id={id} />
      {turn.role !== 'user' && <GivenBefore turn={id} />}
      <Section title={<ReceiptLink seq={turn.receipt} />}>
        <Facts>
          <Fact label="Recorded by">
            <Ref id={turn.author.id}>{turn.author.name}</Ref>
          </Fact>
          <Fact label="Trigger">{turn.trigger}</Fact>
          <Fact label="When">
            <Time at={turn.occurredAt ?? turn.at} format="second" withUtc />
          </Fact>
          <Fact label="Size">{plural(turn.tokens, 'token')}</Fact>
          <Fact label="Real window">{usage && plural(usage.tokens, 'token')}</Fact>
          <Fact label="Masked">{masked.join(', ')}</Fact>
        </Facts>
        {canPurge && <LinkButton to={links.forget({ ids: [id] })}>Purge…</LinkButton>}
      </Section>
    </>
  );
}

export function TurnPane({ id, ...rest }: { id: string; session?: string; call?: CallView }) {
  return (
    <Detail label="Turn" query={useOperation(getTurn, { id })}>
      {(turn) => <TurnBody key={turn.id} turn={turn} {...rest} />}
    </Detail>
  );
}
