import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { seqOf } from '../../shared/ids.ts';
import { revealHidden } from '../ui/reveal-hidden.ts';
import { nounOf, type Place, placeOf } from './links.ts';
import { useGo, useHref } from './route.ts';

export function Link({ to, onClick, ...props }: { to: Place } & Omit<ComponentProps<'a'>, 'href'>) {
  const go = useGo();
  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    // A link inside a row must not select that row as well.
    event.stopPropagation();
    event.preventDefault();
    onClick?.(event);
    go(to);
  };
  return <a {...props} href={useHref(to)} onClick={follow} />;
}

/** Any id as a link. Give the thing's name as children if it is at hand. */
export function Ref({ id, children }: { id: string; children?: ReactNode }) {
  const place = placeOf(id);
  const name = typeof children === 'string' ? revealHidden(children) : children;
  if (!place) return <bdi>{name ?? id}</bdi>;
  return (
    <Link to={place} title={id}>
      <bdi>{name ?? `${nounOf(id)} ${seqOf(id)}`}</bdi>
    </Link>
  );
}
