import type { ActorRef } from '../../shared/api/fields.ts';
import { seqOf } from '../../shared/ids.ts';
import { Link, links } from '../navigation/index.ts';
import { NameLink } from '../people/name-link.tsx';
import { type Column, Time } from '../ui/index.ts';

export const BY: Column<{ by: ActorRef }> = {
  title: 'By',
  width: 140,
  cell: ({ by }) => <NameLink {...by} />,
};

/** It leads to the receipt that began the hold or the quarantine. */
export const SINCE: Column<{ id: string; at: string }> = {
  title: 'Since',
  width: 120,
  cell: ({ id, at }) => (
    <Link to={links.receipt(seqOf(id))}>
      <Time at={at} />
    </Link>
  ),
};
