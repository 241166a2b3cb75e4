import { Download } from 'lucide-react';
import { getPurge, type PurgeResult } from '../../shared/api/certificates.ts';
import { checkInWords, FINGERPRINTS_KEPT, keptInWords, tallyInWords } from '../../shared/purge-words.ts';
import { plural } from '../../shared/text.ts';
import { useOperation } from '../data/index.ts';
import { Link, links } from '../navigation/index.ts';
import {
  Button,
  Callout,
  download,
  Fact,
  Facts,
  formatNumber,
  QueryState,
  Scroll,
  Section,
  Time,
  UserText,
} from '../ui/index.ts';
import styles from './forget.module.css';
import { ForgetFrame } from './frame.tsx';
import { Received } from './received.tsx';

function Certificate({ id, count, certificate }: PurgeResult) {
  const { statement, publicKey, signature } = certificate;
  const { by, requestedBy, reason, trigger, conditions, spaces, receipt, check } = statement;
  const kept = keptInWords(statement);
  const save = () => download(`memdesk-${id.replace('_', '-')}.json`, JSON.stringify(certificate, null, 2));
  return (
    <div className={`stack ${styles.certificate}`}>
      <div className="row">
        <h2 className={`grow ${styles.title}`}>{plural(count, 'item')} purged</h2>
        <Button variant="primary" icon={Download} onPress={save}>
          Download certificate
        </Button>
      </div>
      <Callout tone={check.stillOpen === 0 ? 'good' : 'danger'}>
        Checked just now: {checkInWords(statement)}.
      </Callout>
      <Section title="Certificate">
        <Facts>
          <Fact label="Destroyed">{tallyInWords(statement.destroyed)}</Fact>
          <Fact label="Asked for by">{requestedBy && <bdi>{requestedBy.name}</bdi>}</Fact>
          <Fact label={requestedBy ? 'Confirmed by' : 'By'}>
            <bdi>{by.name}</bdi>
            {by.role && by.role !== by.name && ` (${by.role})`}, <Time at={statement.at} format="second" />
          </Fact>
          <Fact label="Reason">
            {reason ? <UserText text={reason} /> : trigger === 'retention' && 'Retention'}
          </Fact>
          <Fact label="Scope">By {conditions.join(' and ')}. What was searched for is not kept.</Fact>
          <Fact label="Searched">
            <UserText text={spaces.map(({ name }) => name).join(', ')} />
          </Fact>
          <Fact label="Kept">
            {kept.length > 0 ? kept.map((line) => <div key={line}>{line}</div>) : 'Nothing in the scope'}
          </Fact>
          <Fact label="Fingerprints">{statement.fingerprinted ? FINGERPRINTS_KEPT : 'None kept'}</Fact>
          <Fact label="Received by">
            {statement.recipients.length + statement.copyCount === 0 && 'No call, export or backup'}
          </Fact>
        </Facts>
      </Section>
      <Received {...statement} />
      <Section title="Proof">
        <Facts>
          <Fact label="Receipt">
            <Link to={links.receipt(receipt)}>#{formatNumber(receipt)}</Link>
          </Fact>
          <Fact label="Public key">
            <code>{publicKey}</code>
          </Fact>
          <Fact label="Signature">
            <code>{signature}</code>
          </Fact>
        </Facts>
        <p className="muted small">
          It speaks for this data folder. Copies of the folder, exports, backups and text already sent to a
          model are beyond a purge.
        </p>
      </Section>
    </div>
  );
}

export function CertificatePage({ id }: { id: string }) {
  const purge = useOperation(getPurge, { id }, { live: false });
  return (
    <ForgetFrame step="Certificate">
      <Scroll label="Certificate of the purge">
        <QueryState query={purge}>{(result) => <Certificate {...result} />}</QueryState>
      </Scroll>
    </ForgetFrame>
  );
}
