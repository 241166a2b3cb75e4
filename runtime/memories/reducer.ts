import { idOf } from '../../shared/ids.ts';
import {
  memoryApproved,
  memoryArchived,
  memoryPinned,
  memoryRejected,
  memoryRestored,
  memoryUnpinned,
  memoryWritten,
} from '../../shared/receipts/memories.ts';
import { isReceipt, type Receipt, type ReceiptOf } from '../../shared/receipts/receipt.ts';
import { type Memory, UNREADABLE, type Version } from './memory.ts';

type Decision = ReceiptOf<typeof memoryApproved>;

const NONE: readonly never[] = [];

function putInService(memory: Memory, version: Version, byPerson: boolean): void {
  version.state = 'accepted';
  if (version.change !== 'text') {
    memory.archived = version.change === 'archive';
    return;
  }
  // A constraint is pinned when it first enters service, and only on a person's word.
  if (!memory.current && memory.kind === 'constraint' && byPerson) memory.pinned = true;
  memory.current = version;
}

function decide(version: Version, { header: { actor, at, seq }, body }: Decision): void {
  version.decision = { actor, at, seq, reason: body?.reason };
}

const DECISIONS: Record<string, (memory: Memory, version: Version, receipt: Decision) => void> = {
  [memoryApproved.type](memory, version, receipt) {
    decide(version, receipt);
    version.untrusted = false;
    putInService(memory, version, true);
  },
  [memoryRejected.type](_, version, receipt) {
    decide(version, receipt);
    version.state = 'rejected';
  },
  [memoryPinned.type](memory, version) {
    memory.pinned = true;
    version.untrusted = false;
  },
  [memoryUnpinned.type]: (memory) => Object.assign(memory, { pinned: false }),
  [memoryArchived.type]: (memory) => Object.assign(memory, { archived: true }),
  [memoryRestored.type]: (memory) => Object.assign(memory, { archived: false }),
};

function written(before: Memory | undefined, { header, body }: ReceiptOf<typeof memoryWritten>): Memory {
  const { data } = header;
  const version: Version = {
    version: data.version,
    seq: header.seq,
    at: header.at,
    actor: header.actor,
    channel: header.channel,
    trigger: header.trigger ?? 'agent',
    session: header.session,
    task: header.parent,
    sources: header.sources ?? NONE,
    base: data.base,
    change: data.change ?? 'text',
    tokens: header.tokens ?? 0,
    rule: data.rule,
    findings: data.findings ?? NONE,
    content: body ?? UNREADABLE,
    untrusted: data.untrusted ?? false,
    state: 'pending',
  };
  before?.versions.push(version);
  const memory: Memory = before ?? {
    id: idOf('mem', header.seq),
    space: header.space ?? '',
    kind: data.kind,
    versions: [version],
    current: undefined,
    archived: false,
    quarantined: false,
    pinned: false,
    vouched: false,
    updatedAt: header.at,
  };
  const replaced = memory.versions[(data.replaces ?? 0) - 1];
  if (replaced) replaced.state = 'replaced';
  if (data.status === 'active') putInService(memory, version, data.vouched === true);
  return memory;
}

/** Applies one of a memory's receipts to it, in place. Its receipts up to any time give its state then. */
export function reduceMemory(before: Memory | undefined, receipt: Receipt): Memory | undefined {
  const { header } = receipt;
  if (header.target && !before) return undefined;
  const memory = isReceipt(receipt, memoryWritten) ? written(before, receipt) : before;
  if (!memory) return undefined;
  const version = memory.versions[Number(header.data.version) - 1];
  if (version) DECISIONS[header.type]?.(memory, version, receipt as Decision);
  if (header.data.vouched) memory.vouched = true;
  memory.updatedAt = header.at;
  return memory;
}
