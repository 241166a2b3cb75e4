import { cancelJob, dismissNotice, getStatus, type RuntimeStatus } from '../shared/api/status.ts';
import type { Actor } from './actors/actor.ts';
import { ensureOwner } from './actors/first-owner.ts';
import type { Core } from './core/core.ts';
import { Dispatcher } from './core/dispatcher.ts';
import { type CapabilityFactory, handle } from './core/handler.ts';
import { Idempotency } from './core/idempotency.ts';
import { logFault } from './core/log.ts';
import { statusOf } from './core/status.ts';
import { forgetTokenized } from './core/tokens.ts';
import type { Tool } from './core/tool.ts';
import { Spaces } from './spaces/spaces.ts';

const factories = import.meta.glob<CapabilityFactory>('./*/capability.ts', {
  eager: true,
  import: 'default',
});

/** Every capability, running on one ledger. The edges reach it through `dispatcher`. */
export interface App {
  readonly core: Core;
  readonly dispatcher: Dispatcher;
  readonly tools: readonly Tool[];
  status(actor?: Actor): RuntimeStatus;
  stop(): Promise<void>;
}

export async function startApp(core: Core): Promise<App> {
  const { ledger, notices, jobs } = core;
  const capabilities = Object.values(factories).map((create) => create(core));
  const idempotency = core.use(Idempotency);
  const status = (actor?: Actor) => statusOf(core, capabilities, actor);
  const dispatcher = new Dispatcher(ledger, idempotency, [
    ...capabilities.flatMap(({ handlers = [] }) => handlers),
    handle(getStatus, (_, { actor }) => status(actor)),
    handle(dismissNotice, ({ id }) => {
      notices.withdraw(id);
      return {};
    }),
    handle(cancelJob, ({ id }, { actor }) => {
      jobs.cancel(id, actor);
      return {};
    }),
  ]);
  ledger.onErased(forgetTokenized);

  await core.replay();
  await ledger.write({ channel: 'runtime', essential: true }, (tx) => core.use(Spaces).ensureDefault(tx));
  await ensureOwner(core);
  await idempotency.load();
  for (const capability of capabilities) await capability.start?.();

  async function stop() {
    jobs.cancelAll();
    for (const result of await Promise.allSettled(capabilities.map(async (one) => one.stop?.()))) {
      if (result.status === 'rejected') logFault('stopping', result.reason);
    }
  }

  return { core, dispatcher, tools: capabilities.flatMap(({ tools = [] }) => tools), status, stop };
}
