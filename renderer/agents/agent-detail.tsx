import type { AgentState, AgentView } from '../../shared/api/agents.ts';
import { seqOf } from '../../shared/ids.ts';
import { plural } from '../../shared/text.ts';
import { Slot } from '../app/contributions.tsx';
import { useSpace } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import { NameLink } from '../people/name-link.tsx';
import { Fact, Facts, Scroll, Section, Tag, Time, type Tone, UserLine } from '../ui/index.ts';
import { AgentActions } from './agent-actions.tsx';
import styles from './agents.module.css';

const TONES: Record<AgentState, Tone> = { active: 'good', suspended: 'warning', revoked: 'neutral' };

export function AgentStateTag({ state }: { state: AgentState }) {
  return <Tag tone={TONES[state]}>{state}</Tag>;
}

export function AgentDetail({ agent }: { agent: AgentView }) {
  const { id, name, state, spaces, createdAt, lastSeenAt, receipts } = agent;
  const current = useSpace();
  // Its work is looked for in a space that it can reach.
  const space = (spaces.find((one) => one.id === current.id) ?? spaces[0])?.id;
  return (
    <Scroll label="Agent">
      <div className="stack">
        <div className="row">
          <h2 className={`row ${styles.name}`}>
            <UserLine text={name} />
          </h2>
          <AgentStateTag state={state} />
        </div>
        <AgentActions agent={agent} />
      </div>
      <Section title="Activity">
        <Facts>
          <Fact label="Spaces">
            <span className="row wrap">
              {spaces.map((one) => (
                <NameLink key={one.id} {...one} />
              ))}
            </span>
          </Fact>
          <Fact label="Created">
            <Link to={links.receipt(seqOf(id))}>
              <Time at={createdAt} />
            </Link>
          </Fact>
          <Fact label="Last seen">
            {lastSeenAt ? <Time at={lastSeenAt} withUtc /> : 'It has not connected yet'}
          </Fact>
          <Fact label="Its work">
            <span className={`row wrap ${styles.work}`}>
              <Link to={links.ledger({ actor: id, space })}>{plural(receipts, 'receipt')}</Link>
              <Link to={links.memories({ author: id, space })}>memories</Link>
              <Link to={links.context({ agent: id, space })}>sessions</Link>
            </span>
          </Fact>
        </Facts>
      </Section>
      <Slot name="agentDetail" props={{ agent }} />
    </Scroll>
  );
}
