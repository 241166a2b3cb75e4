import type { CopyView, RecipientView } from '../../shared/api/certificates.ts';
import { type ActorRef, instant } from '../../shared/api/fields.ts';
import { groupBy } from '../../shared/group-by.ts';
import type { Recipient } from '../../shared/receipts/purges.ts';
import { backupsHolding } from '../backup/holding.ts';
import type { Entry, ReceiptIndex } from '../ledger/contract.ts';
import type { Item } from './items.ts';

/** Where items have already gone, oldest first. */
export interface Reach {
  readonly calls: readonly Entry[];
  readonly exports: readonly Entry[];
  /** Those made since the oldest of the items. */
  readonly backups: readonly Entry[];
}

const MOST_COPIES = 100;

const isExport = ({ type }: Entry) => type.startsWith('export.');

export function reachOf(index: ReceiptIndex, items: readonly Item[]): Reach {
  if (items.length === 0) return { calls: [], exports: [], backups: [] };
  const entries = (seqs: number[]) => seqs.flatMap((seq) => index.entry(seq) ?? []);
  const deliveries = entries(index.select({ served: items.map(({ id }) => id) }));
  const oldest = items.reduce((least, { entry }) => Math.min(least, entry.seq), Number.POSITIVE_INFINITY);
  return {
    calls: deliveries.filter((entry) => !isExport(entry)),
    exports: deliveries.filter(isExport),
    backups: backupsHolding(index, oldest),
  };
}

export const sessionsAmong = (entries: readonly Entry[]): number =>
  new Set(entries.flatMap(({ session }) => session ?? [])).size;

/** Most served first. */
export function recipientsOf({ calls }: Reach): Recipient[] {
  return [...groupBy(calls, ({ actor = '' }) => actor).values()]
    .map((own) => ({
      actor: own[0].actor,
      calls: own.length,
      sessions: sessionsAmong(own),
      firstAt: own[0].at,
      lastAt: (own.at(-1) ?? own[0]).at,
    }))
    .sort((a, b) => b.calls - a.calls);
}

/** The receipts of the newest exports and backups. */
export const copiesOf = ({ exports, backups }: Reach): number[] =>
  [...exports, ...backups]
    .map(({ seq }) => seq)
    .sort((a, b) => b - a)
    .slice(0, MOST_COPIES);

type Namer = (actor: string | undefined) => ActorRef;

export const recipientViews = (recipients: readonly Recipient[], name: Namer): RecipientView[] =>
  recipients.map((one) => ({
    ...one,
    actor: name(one.actor),
    firstAt: instant(one.firstAt),
    lastAt: instant(one.lastAt),
  }));

export const copyViews = (index: ReceiptIndex, seqs: readonly number[], name: Namer): CopyView[] =>
  seqs
    .flatMap((seq) => index.entry(seq) ?? [])
    .map((entry) => ({
      kind: isExport(entry) ? 'export' : 'backup',
      receipt: entry.seq,
      type: entry.type,
      by: name(entry.actor),
      at: instant(entry.at),
    }));
