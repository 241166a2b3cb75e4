import { useState } from 'react';
import { getSummary, type SummaryView } from '../../shared/api/summaries.ts';
import { plural } from '../../shared/text.ts';
import { useOperation } from '../data/index.ts';
import { Link } from '../navigation/index.ts';
import { Button, Dialog, QueryState, revealHidden, Section, Tag, UserText } from '../ui/index.ts';
import styles from './context.module.css';
import { choosing } from './selection.ts';

type Losses = SummaryView['losses'];

function Loss({ value, carried }: Losses[number]) {
  return (
    <mark
      className={styles.loss}
      data-tone={carried ? 'warning' : 'danger'}
      title={carried ? 'Dropped, and carried along' : 'Lost'}
    >
      {revealHidden(value)}
    </mark>
  );
}

function Marked({ text, losses }: { text: string; losses: Losses }) {
  const carried = new Map(losses.map((loss) => [loss.value, loss.carried]));
  const longestFirst = [...carried.keys()].sort((a, b) => b.length - a.length);
  const literal = longestFirst.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  const pieces = literal === '' ? [text] : text.split(new RegExp(`(?<!\\w)(${literal})(?!\\w)`));
  let offset = 0;
  return (
    <div className="user-text">
      {pieces.map((piece, position) => {
        offset += piece.length;
        return position % 2 === 0 ? (
          revealHidden(piece)
        ) : (
          <Loss key={offset} value={piece} carried={carried.get(piece) === true} />
        );
      })}
    </div>
  );
}

export function LossCheck({ losses }: { losses: Losses }) {
  const groups = [
    { title: 'Dropped, and carried along as room allows', values: losses.filter(({ carried }) => carried) },
    { title: 'Lost; only the turns still hold them', values: losses.filter(({ carried }) => !carried) },
  ].filter(({ values }) => values.length > 0);
  return (
    <Section title="Loss check">
      {groups.length === 0 && (
        <p className="muted">The summary keeps every id, number, path and error of its sources.</p>
      )}
      {groups.map(({ title, values }) => (
        <div key={title}>
          <p className="muted">
            {title} ({values.length})
          </p>
          <UserText text={values.map(({ value }) => value).join('  ')} limit={400} mono />
        </div>
      ))}
    </Section>
  );
}

export function SourcesDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [cursor, setCursor] = useState<string>();
  const query = useOperation(getSummary, { id, cursor }, { keepPrevious: true });
  const next = query.data?.sources.next;
  const footer = (
    <>
      {cursor && <Button onPress={() => setCursor(undefined)}>First sources</Button>}
      {next && <Button onPress={() => setCursor(next)}>Next sources</Button>}
      <Button onPress={onClose}>Done</Button>
    </>
  );
  return (
    <Dialog wide title="A summary beside its sources" footer={footer} onClose={onClose}>
      <QueryState query={query}>
        {({ text, uncut, losses, sources }) => (
          <div className={styles.columns}>
            <div className="stack">
              <Section title="Summary">
                <UserText text={uncut ?? text} limit={10_000} />
              </Section>
              <LossCheck losses={losses} />
            </div>
            <Section title={plural(sources.total, 'source')}>
              {sources.items.map((source) => (
                <div key={source.id} className={styles.text}>
                  <div className="row small">
                    <Tag>{revealHidden(source.label)}</Tag>
                    <span className="muted grow numeric">{plural(source.tokens, 'token')}</span>
                    <Link to={{ params: { ...choosing(source.id), dialog: undefined } }}>Open</Link>
                  </div>
                  <Marked text={source.text} losses={losses} />
                </div>
              ))}
            </Section>
          </div>
        )}
      </QueryState>
    </Dialog>
  );
}
