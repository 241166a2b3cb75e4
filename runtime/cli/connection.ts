import type { InputOf, Operation, OutputOf } from '../../shared/api/operation.ts';
import { toRequest } from '../../shared/api/request.ts';
import type { ProblemBody } from '../../shared/problem.ts';
import { readOwnerToken } from '../actors/owner-token.ts';
import { findRuntime } from '../folder/folder.ts';
import { type ClientOptions, dataDirOf } from './options.ts';

export class Refusal extends Error {
  constructor(readonly problem: ProblemBody) {
    super(problem.detail);
  }
}

export interface Connection {
  readonly url: string;
  /** Throws a `Refusal` when the runtime answers with a problem. */
  call<O extends Operation>(operation: O, input: InputOf<O>, signal?: AbortSignal): Promise<OutputOf<O>>;
}

export function connectTo(url: string, token: string, channel: 'cli' | 'http' = 'cli'): Connection {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    'memdesk-channel': channel,
  };
  return {
    url,
    async call<O extends Operation>(operation: O, input: InputOf<O>, signal?: AbortSignal) {
      const { method, path, body } = toRequest(operation, input);
      const response = await fetch(url + path, { method, headers, body, signal }).catch((cause) => {
        throw new Error(
          `memdesk doesn't answer at ${url}. Start it again with "memdesk" or "memdesk serve".`,
          { cause },
        );
      });
      const reply = await response.json();
      if (!response.ok) throw new Refusal(reply as ProblemBody);
      return reply as OutputOf<O>;
    },
  };
}

/** Reaches the runtime that holds the data folder. */
export function connect(options: ClientOptions): Connection {
  const dataDir = dataDirOf(options);
  const running = findRuntime(dataDir);
  if (!running)
    throw new Error(`memdesk isn't running on ${dataDir}. Start it with "memdesk" or "memdesk serve".`);
  const token = options.token ?? readOwnerToken(dataDir);
  if (!token)
    throw new Error('The data folder has no owner.token. Give your own token with --token or MEMDESK_TOKEN.');
  return connectTo(running.url, token);
}
