import type { Named } from '../../shared/api/fields.ts';
import { groupBy } from '../../shared/group-by.ts';
import { purgeCompleted } from '../../shared/receipts/purges.ts';
import { fold } from '../../shared/text.ts';
import type { Trigger } from '../../shared/vocabulary.ts';
import type { ReceiptIndex, Transaction } from '../ledger/contract.ts';
import { countOf, onlySpaceOf, tallyOf } from './items.ts';
import { copiesOf, reachOf, recipientsOf } from './reach.ts';
import type { Selection } from './selection.ts';

export interface Purge {
  readonly selection: Selection;
  readonly trigger: Trigger;
  readonly conditions: string[];
  /** Those that were searched. */
  readonly spaces: string[];
  /** Already masked. */
  readonly reason?: string;
  readonly unreadable?: number;
  readonly requestedBy?: string;
  readonly fingerprinted?: boolean;
  readonly unnamed?: string[];
}

const MOST_IDS = 200;

/** Appends the receipt that destroys a selection's keys, and returns the purge's id. */
export function recordPurge(tx: Transaction, index: ReceiptIndex, purge: Purge): string {
  const { selection, trigger, conditions, spaces, reason, requestedBy } = purge;
  const { destroy, stay, erases } = selection;
  const reach = reachOf(index, destroy);
  const held = stay.filter(({ hold }) => hold);
  const unpurgeable = stay.filter((item) => item.class === 'kept').length;
  return tx.append(purgeCompleted, {
    trigger,
    space: onlySpaceOf(destroy),
    erases: erases.length > 0 ? [...erases] : undefined,
    data: {
      conditions,
      spaces,
      count: countOf(destroy),
      tally: tallyOf(destroy),
      items: destroy.slice(0, MOST_IDS).map(({ id }) => id),
      held: [...groupBy(held, ({ hold = '' }) => hold)].map(([hold, kept]) => ({ hold, count: kept.length })),
      spared: stay.length - held.length - unpurgeable,
      unpurgeable,
      unreadable: purge.unreadable ?? 0,
      recipients: recipientsOf(reach),
      copies: copiesOf(reach),
      copyCount: reach.exports.length + reach.backups.length,
      requestedBy,
      fingerprinted: purge.fingerprinted ?? false,
      unnamed: purge.unnamed ?? [],
    },
    body: reason === undefined ? undefined : { reason },
  }).id;
}

/** The ids of those whose names hold one of the terms. */
export function namesHolding(names: readonly Named[], terms: readonly (string | undefined)[]): string[] {
  const folded = terms.flatMap((term) => (term === undefined ? [] : [fold(term)]));
  return names.filter(({ name }) => folded.some((term) => fold(name).includes(term))).map(({ id }) => id);
}
