import type { Operation } from './operation.ts';

export interface HttpRequest {
  readonly method: Operation['method'];
  /** With its query, to be put after the runtime's origin. */
  readonly path: string;
  readonly body?: string;
}

/** Spreads an operation's input over path, query and body. */
export function toRequest(
  { method, path }: Pick<Operation, 'method' | 'path'>,
  input: Record<string, unknown>,
): HttpRequest {
  const rest = { ...input };
  const filled = `/v1${path}`.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = rest[name];
    delete rest[name];
    return encodeURIComponent(String(value));
  });
  if (method !== 'GET') return { method, path: filled, body: JSON.stringify(rest) };
  const query = Object.entries(rest)
    .flatMap(([name, value]) => (value === undefined ? [] : [value].flat().map((one) => [name, one])))
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    .join('&');
  return { method, path: query ? `${filled}?${query}` : filled };
}
