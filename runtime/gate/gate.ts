import type { Change } from '../../shared/api/memories.ts';
import type { Finding } from '../../shared/findings.ts';
import type { MemoryContent } from '../../shared/receipts/memories.ts';
import type { Kind, Trigger } from '../../shared/vocabulary.ts';
import type { Actor } from '../actors/actor.ts';
import type { Memory } from '../memories/memory.ts';

/** A write on its way into the ledger. */
export interface Proposal {
  /** Absent when the runtime proposes on its own, as consolidation does. */
  readonly actor: Actor | undefined;
  readonly trigger: Trigger;
  readonly space: string;
  readonly session?: string;
  readonly task?: string;
  readonly sources?: readonly string[];
  readonly kind: Kind;
  readonly content: MemoryContent;
  /** The memory that it changes, if it isn't new. */
  readonly memory?: Memory;
  readonly change?: Change;
  /** It waits whoever sent it and whatever the policy says, as a copy from another space does. */
  readonly mustWait?: boolean;
}

export interface Verdict {
  readonly outcome: 'accept' | 'hold';
  /** Names the rule that decided. */
  readonly rule: string;
  readonly findings?: Finding[];
  readonly untrusted?: boolean;
}

const STEERING: readonly Kind[] = ['constraint', 'rule', 'procedure', 'tool'];

export const isPerson = (actor: Actor | undefined): boolean => actor !== undefined && actor.role !== 'agent';

/** Decides which writes wait for a person. */
export class Gate {
  async decide({ actor, kind, memory, mustWait }: Proposal): Promise<Verdict> {
    if (mustWait) return { outcome: 'hold', rule: 'needs-review' };
    if (isPerson(actor)) return { outcome: 'accept', rule: 'person' };
    if (memory?.vouched) return { outcome: 'hold', rule: 'vouched' };
    if (STEERING.includes(kind)) return { outcome: 'hold', rule: 'steering' };
    return { outcome: 'accept', rule: 'default' };
  }
}
