import { useQueries } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { listFolders } from '../../shared/api/memories.ts';
import type { OutputOf } from '../../shared/api/operation.ts';
import { pathSegments } from '../../shared/text.ts';
import type { Status } from '../../shared/vocabulary.ts';
import { operationQuery, useOnPurge, useSpace } from '../data/index.ts';
import type { How } from '../navigation/index.ts';
import { formatCompact, formatNumber, PaneHeader, Tree, type TreeRow, UserLine } from '../ui/index.ts';
import { EVERY_FOLDER, UNFILED } from './by-example.ts';

type Listing = OutputOf<typeof listFolders>;

interface Row extends TreeRow {
  readonly key: string;
  readonly name: string;
  readonly count?: number;
  /** Choosing this row reads the next page of a folder. */
  readonly more?: PageOfFolder;
}

interface PageOfFolder {
  readonly path: string;
  readonly cursor?: string;
}

const ROOT: PageOfFolder[] = [{ path: '/' }];

function closedAbove(folder: string, opened: readonly PageOfFolder[]): PageOfFolder[] {
  const segments = pathSegments(folder);
  const above = segments.map((_, depth) => `/${segments.slice(0, depth).join('/')}`);
  return above.filter((path) => !opened.some((page) => page.path === path)).map((path) => ({ path }));
}

function rowsUnder(path: string, depth: number, opened: Map<string, Listing[]>): Row[] {
  const pages = opened.get(path) ?? [];
  const folders = [...new Map(pages.flatMap(({ items }) => items).map((item) => [item.path, item])).values()];
  const rows = folders.flatMap(({ path: key, name, count, hasChildren }): Row[] => [
    { key, name, count, depth, expanded: hasChildren ? opened.has(key) : undefined },
    ...rowsUnder(key, depth + 1, opened),
  ]);
  const last = pages.at(-1);
  if (!last?.next) return rows;
  const name = `${formatNumber(last.total - folders.length)} more…`;
  return [...rows, { key: `more ${path}`, name, depth, more: { path, cursor: last.next } }];
}

export function Folders({
  statuses,
  selected,
  onSelect,
}: {
  statuses: Status[];
  selected: string;
  onSelect: (folder: string, how: How) => void;
}) {
  const space = useSpace().id;
  const [wanted, setWanted] = useState(ROOT);
  useOnPurge(() => setWanted(ROOT));
  // A link can choose a folder that lies within closed ones.
  useEffect(() => setWanted((before) => [...before, ...closedAbove(selected, before)]), [selected]);
  const listings = useQueries({
    queries: wanted.map((page) => operationQuery(listFolders, { space, statuses, ...page })),
  });

  const opened = new Map<string, Listing[]>();
  for (const [index, { path }] of wanted.entries()) {
    const listing = listings[index]?.data;
    opened.set(path, [...(opened.get(path) ?? []), ...(listing ? [listing] : [])]);
  }
  const unfiled = listings[0]?.data?.unfiled;
  const rows: Row[] = [
    { key: EVERY_FOLDER, name: 'All memories', depth: 0 },
    ...rowsUnder('/', 0, opened),
    ...(unfiled ? [{ key: UNFILED, name: 'Without a path', count: unfiled, depth: 0 }] : []),
  ];

  function toggle({ key, expanded }: Row) {
    if (expanded === undefined) return;
    setWanted(expanded ? wanted.filter(({ path }) => path !== key) : [...wanted, { path: key }]);
  }

  function choose({ key, more }: Row, how: How) {
    if (!more) onSelect(key, how);
    else if (!wanted.some(({ path, cursor }) => path === more.path && cursor === more.cursor))
      setWanted([...wanted, more]);
  }

  return (
    <>
      <PaneHeader title="Paths" />
      <Tree
        label="Paths"
        items={rows}
        keyOf={({ key }) => key}
        selectedKey={selected}
        onSelect={choose}
        onToggle={toggle}
        onOpen={toggle}
      >
        {({ key, name, count }) => (
          <>
            <span className={key.startsWith('/') || key === EVERY_FOLDER ? 'row grow' : 'row grow muted'}>
              <UserLine text={name} />
            </span>
            {count !== undefined && <span className="numeric muted">{formatCompact(count)}</span>}
          </>
        )}
      </Tree>
    </>
  );
}
