import type { PurgeStatement } from '../../shared/api/certificates.ts';
import { copyInWords, recipientInWords } from '../../shared/purge-words.ts';
import { Link, links, Ref } from '../navigation/index.ts';
import { capitalize, formatNumber, Section, Table, Time } from '../ui/index.ts';

/** Who already has the text, which no purge can take back. */
export function Received({
  recipients,
  copies,
  copyCount,
}: Pick<PurgeStatement, 'recipients' | 'copies' | 'copyCount'>) {
  const rows = [
    ...recipients.map((one) => ({
      key: one.actor.id,
      who: one.actor,
      how: recipientInWords(one),
      at: one.lastAt,
    })),
    ...copies.map((copy) => ({
      key: String(copy.receipt),
      who: copy.by,
      how: <Link to={links.receipt(copy.receipt)}>{capitalize(copyInWords(copy))}</Link>,
      at: copy.at,
    })),
  ];
  if (rows.length === 0) return null;
  return (
    <Section title="Already received, beyond a purge's reach">
      <Table
        label="Recipients"
        items={rows}
        keyOf={({ key }) => key}
        columns={[
          { title: 'Who', cell: ({ who }) => <Ref id={who.id}>{who.name}</Ref> },
          { title: 'How', cell: ({ how }) => how },
          { title: 'Last', width: 160, cell: ({ at }) => <Time at={at} /> },
        ]}
      />
      {copyCount > copies.length && (
        <p className="muted">And {formatNumber(copyCount - copies.length)} older exports and backups.</p>
      )}
    </Section>
  );
}
