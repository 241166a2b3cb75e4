import fs from 'node:fs';
import type { NoticeBoard } from '../../shared/api/notices.ts';
import type { StoreHost } from '../store/host.ts';
import { openIndexedDb } from '../store/indexeddb.ts';
import type { Ledger } from './contract.ts';
import { Copies } from './copies.ts';
import { Disk } from './disk.ts';
import { History } from './history.ts';
import { type Identity, newIdentity, readIdentity, writeIdentity } from './identity.ts';
import { Journal } from './journal.ts';
import { KeySlots, slotPaths } from './key-slots.ts';
import { StoredLedger } from './ledger.ts';
import { erasureRedone, keysRepaired } from './messages.ts';
import { Reader } from './reader.ts';
import { recover } from './recover.ts';
import { lostKeys } from './refusal.ts';
import { Signer } from './signing.ts';
import { Snapshots } from './snapshots.ts';
import type { LedgerStore } from './store.ts';

export interface LedgerOptions {
  readonly dataDir: string;
  readonly host: StoreHost;
  readonly now: () => number;
  readonly notices: NoticeBoard;
}

async function settleIdentity({ dataDir, notices }: LedgerOptions, store: LedgerStore): Promise<Identity> {
  const found = readIdentity(dataDir);
  if (found && !found.damaged) return found.identity;
  const inUse = new Journal(dataDir).files().length > 0 || (await store.last()) !== undefined;
  if (!found && inUse) throw lostKeys('keys/identity.a and keys/identity.b');
  const identity = found?.identity ?? newIdentity();
  writeIdentity(dataDir, identity);
  if (inUse) notices.post(keysRepaired);
  return identity;
}

function openKeys({ dataDir, notices }: LedgerOptions, { index }: History): KeySlots {
  const sizes = slotPaths(dataDir).map((path) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  if (index.slots > 0 && sizes.every((size) => size === 0)) throw lostKeys('keys/items.a and keys/items.b');
  const keys = new KeySlots(dataDir, index.slots);
  try {
    keys.abandonUnused();
    // Before the repair, which could otherwise bring a purged key back from an older copy.
    const redone = keys.redoErasure(index.erasedSlots());
    if (keys.mend() > 0) notices.post(keysRepaired);
    else if (redone > 0) notices.post(erasureRedone(redone));
    return keys;
  } catch (error) {
    keys.close();
    throw error;
  }
}

/** Opens the ledger of a folder that the caller has claimed. Throws a `LedgerRefusal` rather than lose data. */
export async function openLedger(options: LedgerOptions): Promise<Ledger> {
  const { dataDir, host, now, notices } = options;
  const store = await openIndexedDb(host);
  try {
    const { signingKey, secret, formerKeys } = await settleIdentity(options, store);
    const signer = new Signer(Buffer.from(signingKey, 'base64url'));
    const trusted = [signer.publicKey, ...formerKeys];
    const history = new History();
    const snapshots = new Snapshots(dataDir, secret, history);
    snapshots.load();

    const copies = new Copies(history, store, new Journal(dataDir), notices);
    const reader = new Reader(history, copies, notices);
    const parts = { history, copies, snapshots, reader, notices, trusted };
    await recover({ ...parts, remember: (first, commit) => reader.remember(first, commit) });
    const disk = new Disk(dataDir, notices);
    disk.look();
    const keys = disk.withReserve(() => openKeys(options, history));
    return new StoredLedger({ ...parts, keys, disk, signer, secret, now });
  } catch (error) {
    await store.close();
    throw error;
  }
}
