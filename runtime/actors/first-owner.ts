import { personAdded, personChanged } from '../../shared/receipts/directory.ts';
import type { Core } from '../core/core.ts';
import { hashToken, newToken } from './actor.ts';
import { Actors } from './actors.ts';
import { readOwnerToken, writeOwnerToken } from './owner-token.ts';

/** Makes the first owner, and replaces `owner.token` if it was lost and not removed on purpose. */
export async function ensureOwner(core: Core): Promise<void> {
  const { dataDir } = core.environment;
  const [owner] = core.use(Actors).people();
  if (owner && !owner.tokenHash) return;
  if (owner && hashToken(readOwnerToken(dataDir) ?? '') === owner.tokenHash) return;
  const token = newToken();
  const tokenHash = hashToken(token);
  await core.ledger.write({ channel: 'runtime', essential: true }, (tx) =>
    owner
      ? tx.append(personChanged, { target: owner.id, data: { tokenHash } })
      : tx.append(personAdded, { data: { role: 'owner', tokenHash } }),
  );
  writeOwnerToken(dataDir, token);
}
