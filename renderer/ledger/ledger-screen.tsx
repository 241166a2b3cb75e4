import { ShieldCheck } from 'lucide-react';
import { useEffect, useState } from 'react';
import { verifyLedger } from '../../shared/api/ledger.ts';
import type { Verification } from '../../shared/receipts/proof.ts';
import { plural } from '../../shared/text.ts';
import { useAction } from '../data/index.ts';
import { Link, links, useRouteParams } from '../navigation/index.ts';
import { Button, Callout, Screen, Segmented, Time } from '../ui/index.ts';
import { ExportDialog } from './export-dialog.tsx';
import { DifferenceView, StateView } from './past-views.tsx';
import { ReceiptList } from './receipt-list.tsx';

const VIEWS = [
  { value: 'receipts', label: 'Receipts', component: ReceiptList },
  { value: 'state', label: 'State at a time', component: StateView },
  { value: 'difference', label: 'Difference', component: DifferenceView },
] as const;

function VerificationResult({ result, onClose }: { result: Verification; onClose: () => void }) {
  const { fault, checkpoint, size } = result;
  const dismiss = (
    <Button small variant="quiet" onPress={onClose}>
      Dismiss
    </Button>
  );
  return (
    <div className="padded">
      {fault ? (
        <Callout tone="danger" actions={dismiss}>
          Verification failed at <Link to={links.receipt(fault.seq)}>receipt {fault.seq}</Link>.{' '}
          {fault.detail}
        </Callout>
      ) : (
        <Callout tone="good" actions={dismiss}>
          The ledger verifies: {plural(size, 'receipt')} read again from the store
          {checkpoint && (
            <>
              , matching the checkpoint signed at <Time at={checkpoint.statement.at} format="second" />
            </>
          )}
          . To check it without trusting this computer,{' '}
          <Link to={{ params: { dialog: 'export' } }}>export a bundle</Link>.
        </Callout>
      )}
    </div>
  );
}

export function LedgerScreen() {
  const [params, setParams] = useRouteParams();
  const view = VIEWS.find(({ value }) => value === params.view) ?? VIEWS[0];
  const verify = useAction(verifyLedger);
  const [result, setResult] = useState<Verification>();
  const { run } = verify;

  // Verifying is an address, so that the status bar and the palette can link to it.
  useEffect(() => {
    if (!params.verify) return;
    setParams({ verify: undefined }, { replace: true });
    void run({}).then(setResult);
  }, [params.verify, run, setParams]);

  return (
    <Screen
      title="Ledger"
      detail={
        <Segmented
          label="View"
          options={VIEWS}
          value={view.value}
          onChange={(value) => setParams({ view: value === 'receipts' ? undefined : value })}
        />
      }
      actions={
        <>
          <Button
            icon={ShieldCheck}
            isPending={verify.isPending}
            onPress={() => void run({}).then(setResult)}
          >
            Verify
          </Button>
          <Button onPress={() => setParams({ dialog: 'export' }, { replace: true })}>
            Export for audit…
          </Button>
        </>
      }
    >
      {result && !verify.isPending && (
        <VerificationResult result={result} onClose={() => setResult(undefined)} />
      )}
      <view.component />
      {params.dialog === 'export' && (
        <ExportDialog onClose={() => setParams({ dialog: undefined }, { replace: true })} />
      )}
    </Screen>
  );
}
