import { Problem } from '../../shared/problem.ts';
import type { Status } from '../../shared/vocabulary.ts';
import { type Memory, shown } from './memory.ts';

export function stale(memory: Memory): Problem {
  const { version } = shown(memory);
  const detail = `version: the memory has changed, and is at version ${version}. Read it again, then retry.`;
  return new Problem(409, 'stale', detail, { field: 'version', version });
}

export const notServed = (status: Status): Problem =>
  new Problem(403, 'not-served', `This memory is ${status}, and only active ones are given to agents.`, {
    memoryStatus: status,
  });

export const wrongStatus = (status: Status, remedy: string): Problem =>
  new Problem(409, 'wrong-status', `This memory is ${status}. ${remedy}`, { memoryStatus: status });
