import { instant, paginate } from '../../shared/api/fields.ts';
import { liftQuarantine, listQuarantines, startQuarantine } from '../../shared/api/quarantines.ts';
import { idOf, seqOf } from '../../shared/ids.ts';
import { notFound, Problem } from '../../shared/problem.ts';
import { quarantineLifted, quarantineStarted } from '../../shared/receipts/quarantine.ts';
import { isReceipt } from '../../shared/receipts/receipt.ts';
import { Actors } from '../actors/actors.ts';
import type { Core } from '../core/core.ts';
import { type Capability, handle } from '../core/handler.ts';
import { withMaskedReason } from '../gate/secrets.ts';
import { onlySpaceOf } from '../purge/items.ts';
import { Plans } from '../purge/plans.ts';
import { servable } from '../purge/previews.ts';
import { Purges } from '../purge/purges.ts';
import { Quarantines } from './quarantines.ts';

export default function quarantineCapability(core: Core): Capability {
  const { ledger } = core;
  const quarantines = core.use(Quarantines);
  const plans = core.use(Plans);
  const purges = core.use(Purges);
  const actors = core.use(Actors);

  const remaining = (id: string) =>
    (quarantines.open.get(id) ?? []).filter((item) => ledger.index.creator(item)?.body === 'sealed').length;

  return {
    handlers: [
      handle(startQuarantine, async ({ plan, reason }, { answer }) => {
        const recent = await plans.refresh(plans.require(plan));
        return answer(async (tx) => {
          // Unlike a purge, it takes what has come since the preview: it is urgent, and can be undone.
          const present = await plans.refresh(recent);
          const items = servable(present);
          if (items.length === 0) {
            const detail = 'plan: it takes no memory, task or turn, so there is nothing to withdraw.';
            throw new Problem(422, 'nothing-to-quarantine', detail, { field: 'plan' });
          }
          const { id, seq } = tx.append(quarantineStarted, {
            space: onlySpaceOf(items),
            data: { ids: items.map((item) => item.id) },
            body: reason === undefined ? undefined : { reason: await purges.safeReason(reason, present) },
          });
          return { id, receipt: seq, count: items.length };
        });
      }),
      handle(listQuarantines, async (paging) => {
        const ids = [...quarantines.open.keys()].filter((id) => remaining(id) > 0).reverse();
        const page = paginate(ids, paging, seqOf);
        const receipts = (await ledger.read(page.items)).filter((one) => isReceipt(one, quarantineStarted));
        const items = receipts.map(({ header: { seq, actor, at }, body }) => {
          const id = idOf('quarantine', seq);
          return { id, by: actors.ref(actor), at: instant(at), reason: body?.reason, count: remaining(id) };
        });
        return { ...page, items };
      }),
      handle(liftQuarantine, (input, { answer }) =>
        answer(async (tx) => {
          const { id, reason } = await withMaskedReason(input);
          if (!quarantines.open.has(id)) throw notFound('quarantine in force');
          const { seq } = tx.append(quarantineLifted, {
            target: id,
            space: ledger.index.creator(id)?.space,
            data: {},
            body: reason === undefined ? undefined : { reason },
          });
          return { receipt: seq };
        }),
      ),
    ],
  };
}
