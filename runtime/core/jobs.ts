import { randomUUID } from 'node:crypto';
import type { Job } from '../../shared/api/status.ts';
import { Problem } from '../../shared/problem.ts';
import type { Signal } from './signal.ts';

export interface JobControl {
  readonly signal: AbortSignal;
  progress(done: number, total?: number): void;
}

/** Work that ends sooner than this never shows, so that a read which is a job doesn't cause another read. */
const SHOW_AFTER_MS = 400;

/** Long work, with progress on screen and a way to cancel it. */
export class Jobs {
  readonly #running = new Set<{ job: Job; abort: AbortController; shown: boolean }>();

  constructor(private readonly changes: Signal) {}

  /** `label` is in words of our own. A cancelled job's signal carries a `cancelled` problem. */
  async run<T>(label: string, work: (control: JobControl) => Promise<T>): Promise<T> {
    const job: Job = { id: randomUUID(), label, done: 0 };
    const running = { job, abort: new AbortController(), shown: false };
    const announce = () => running.shown && this.changes.raise();
    const timer = setTimeout(() => {
      running.shown = true;
      announce();
    }, SHOW_AFTER_MS);
    this.#running.add(running);
    try {
      return await work({
        signal: running.abort.signal,
        progress(done, total) {
          Object.assign(job, { done, total });
          announce();
        },
      });
    } finally {
      clearTimeout(timer);
      this.#running.delete(running);
      announce();
    }
  }

  list(): Job[] {
    return [...this.#running].filter(({ shown }) => shown).map(({ job }) => job);
  }

  /** With no id, cancels all. */
  cancel(id?: string): void {
    for (const { job, abort } of this.#running) {
      if (id === undefined || id === job.id)
        abort.abort(new Problem(409, 'cancelled', 'The job was cancelled.'));
    }
  }
}
