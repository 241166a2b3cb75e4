import { useQueries } from '@tanstack/react-query';
import type { Named } from '../../shared/api/fields.ts';
import { useSpace, useSpaces } from '../data/index.ts';
import { useDebounced } from '../ui/index.ts';
import { type Command, type PaletteSource, useSlot } from './contributions.tsx';

const ENOUGH = 8;

type Request = Parameters<PaletteSource['find']>[0];

function inSpace({ hint, to, ...command }: Command, { id, name }: Named): Command {
  return {
    ...command,
    hint: hint ? `${hint} · in ${name}` : `in ${name}`,
    to: to && { ...to, params: { ...to.params, space: id } },
  };
}

async function search(source: PaletteSource, request: Request, others: readonly Named[]): Promise<Command[]> {
  const found = await source.find(request);
  for (const space of source.inEachSpace ? others : []) {
    if (found.length >= ENOUGH) break;
    found.push(...(await source.find({ ...request, space })).map((command) => inSpace(command, space)));
  }
  return found.slice(0, ENOUGH);
}

/** What each source of the palette finds. A thing that two of them find is listed by the first. */
export function usePaletteSearch(text: string) {
  const space = useSpace();
  const others = useSpaces().filter(({ id }) => id !== space.id);
  const sources = useSlot('palette');
  const settled = useDebounced(text);
  const searches = useQueries({
    queries: sources.map((source) => ({
      queryKey: ['palette', source.title, space.id, settled],
      queryFn: ({ signal }: { signal: AbortSignal }) =>
        search(source, { text: settled, space, signal }, others),
      enabled: settled !== '',
      gcTime: 0,
      meta: { live: false },
    })),
  });
  const listed = new Set<string>();
  const isFirst = ({ key, label }: Command) => !listed.has(key ?? label) && listed.add(key ?? label);
  // Results for earlier text are withheld, so that Enter never opens what no longer matches.
  const groups = sources.map(({ title }, index) => ({
    title,
    commands: ((settled === text && searches[index]?.data) || []).filter(isFirst),
  }));
  return {
    groups,
    isSearching: settled !== text || searches.some(({ isFetching }) => isFetching),
    hasFailed: searches.some(({ isError }) => isError),
  };
}
