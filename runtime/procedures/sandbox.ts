import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Failure } from '../../shared/api/procedures.ts';
import type { Arguments } from '../../shared/api/tools.ts';
import { Problem } from '../../shared/problem.ts';
import { workerPath } from '../package.ts';
import { type FromSandbox, type Job, SANDBOX_LIMITS, type ToSandbox } from './sandbox-protocol.ts';

export type Ending = { readonly result: unknown } | { readonly failure: Failure };

/** A `failure` ends the run whatever its code catches. An `error` is thrown into it. */
export type Call = (
  tool: string,
  args: Arguments,
  signal: AbortSignal,
) => Promise<Ending | { error: string }>;

const MOST_AT_ONCE = 16;

const timeLimit = (what: string): Ending => ({
  failure: { cause: 'time-limit', message: `The procedure was stopped: it ${what}.` },
});

/** Runs procedures in QuickJS, each on a thread of its own, so that none can hold up the runtime. */
export class Sandbox {
  readonly #workers = new Set<Worker>();

  /** Calls are made one at a time, in the order in which the code asks for them. */
  async run(job: Job, seconds: number, call: Call): Promise<Ending> {
    if (this.#workers.size >= MOST_AT_ONCE) {
      throw new Problem(429, 'too-many-runs', `${MOST_AT_ONCE} procedures are running. Try again shortly.`);
    }
    const worker = new Worker(workerPath('procedure'), { env: {}, resourceLimits: { stackSizeMb: 8 } });
    worker.on('error', () => undefined);
    this.#workers.add(worker);
    let deadline: AbortSignal | undefined;
    try {
      await once(worker, 'message');
      deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
      return await this.#converse(worker, job, deadline, call);
    } catch (error) {
      if (deadline?.aborted) return timeLimit(`ran for more than ${seconds} s`);
      if (error instanceof Error && error.name === 'AbortError')
        return timeLimit(`computed for more than ${SANDBOX_LIMITS.computeSeconds} s`);
      throw error;
    } finally {
      this.#workers.delete(worker);
      void worker.terminate();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  async #converse(worker: Worker, job: Job, deadline: AbortSignal, call: Call): Promise<Ending> {
    let message: ToSandbox = job;
    let computeMs = SANDBOX_LIMITS.computeSeconds * 1000;
    for (;;) {
      const started = performance.now();
      // A timer that is referred to, since one of AbortSignal's own could be collected while it is awaited.
      const spent = new AbortController();
      const timer = setTimeout(() => spent.abort(), computeMs);
      worker.postMessage(message);
      const signal = AbortSignal.any([deadline, spent.signal]);
      const [reply] = (await once(worker, 'message', { signal }).finally(() => clearTimeout(timer))) as [
        FromSandbox,
      ];
      computeMs -= performance.now() - started;
      if (!('tool' in reply)) return reply;
      const answer = await call(reply.tool, reply.args, deadline);
      if ('failure' in answer) return answer;
      deadline.throwIfAborted();
      message = 'error' in answer ? answer : { json: JSON.stringify(answer.result ?? null) };
    }
  }
}
