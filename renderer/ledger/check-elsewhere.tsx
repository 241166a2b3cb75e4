import { getVerifier, saveCheckpoint } from '../../shared/api/audit.ts';
import { useAction } from '../data/index.ts';
import { Button } from '../ui/index.ts';
import { saveFile } from './save-file.ts';

/** The two files with which a bundle or a certificate is checked on another computer. */
export function CheckElsewhere({ what }: { what: 'bundle' | 'certificate' }) {
  const checkpoint = useAction(saveCheckpoint);
  const verifier = useAction(getVerifier);
  return (
    <div className="card stack">
      <strong>To check a {what} without trusting this computer</strong>
      <p className="muted">
        Open it in the offline verifier, or run <code>memdesk verify FILE</code>. Keep the key and a
        checkpoint elsewhere, from before you need them: they show that the signer is the same
        {what === 'bundle' && ', and that no earlier receipt has changed'}.
      </p>
      <div className="row wrap">
        <Button isPending={verifier.isPending} onPress={() => void verifier.run({}).then(saveFile)}>
          Save the offline verifier
        </Button>
        <Button isPending={checkpoint.isPending} onPress={() => void checkpoint.run({}).then(saveFile)}>
          Save key and checkpoint
        </Button>
      </div>
    </div>
  );
}
