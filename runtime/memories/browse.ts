import type { searchMemories } from '../../shared/api/memories.ts';
import type { ParsedOf } from '../../shared/api/operation.ts';
import { fold, isUnder, normalPath, pathSegments } from '../../shared/text.ts';
import { type Memory, shown, statusOf } from './memory.ts';

type Conditions = Omit<ParsedOf<typeof searchMemories>, 'space' | 'limit' | 'cursor'>;

/** The memories that meet every condition, in the order given. */
export function filterMemories(memories: Iterable<Memory>, conditions: Conditions): Memory[] {
  const { path, unfiled, kinds, statuses, pinned, author, subject } = conditions;
  const words = fold(conditions.text ?? '')
    .split(/\s+/)
    .filter(Boolean);
  const ids = conditions.ids && new Set(conditions.ids);
  return [...memories].filter((memory) => {
    const { content, actor } = shown(memory);
    if (ids && !ids.has(memory.id)) return false;
    if (kinds && !kinds.includes(memory.kind)) return false;
    if (statuses && !statuses.includes(statusOf(memory))) return false;
    if (pinned !== undefined && memory.pinned !== pinned) return false;
    if (author !== undefined && actor !== author) return false;
    if (subject !== undefined && !content.subjects?.includes(subject)) return false;
    if (unfiled && (content.path ?? '/') !== '/') return false;
    if (path !== undefined && !isUnder(content.path ?? '/', path)) return false;
    if (words.length === 0) return true;
    const haystack = fold(`${content.text} ${content.path ?? ''} ${content.subjects?.join(' ') ?? ''}`);
    return words.every((word) => haystack.includes(word));
  });
}

/** The segments directly below `path`, by name, for memories that are all at or under it. */
export function foldersBelow(memories: readonly Memory[], path: string) {
  const depth = pathSegments(path).length;
  const folders = new Map<string, { name: string; path: string; count: number; hasChildren: boolean }>();
  let unfiled = 0;
  for (const memory of memories) {
    const segments = pathSegments(shown(memory).content.path ?? '');
    const name = segments[depth];
    if (segments.length === 0) unfiled += 1;
    if (name === undefined) continue;
    const folder = folders.get(name) ?? {
      name,
      path: normalPath(`${path}/${name}`),
      count: 0,
      hasChildren: false,
    };
    folders.set(name, folder);
    folder.count += 1;
    folder.hasChildren ||= segments.length > depth + 1;
  }
  const byName = new Intl.Collator('en', { numeric: true });
  return { folders: [...folders.values()].sort((a, b) => byName.compare(a.name, b.name)), unfiled };
}
