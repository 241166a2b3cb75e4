import type { Named } from '../../shared/api/fields.ts';
import { idOf } from '../../shared/ids.ts';
import { sessionOpened } from '../../shared/receipts/directory.ts';
import type { Actor } from '../actors/actor.ts';
import type { Core } from '../core/core.ts';
import { type Nameable, named } from '../core/names.ts';
import { perTransaction } from '../core/per-transaction.ts';
import type { Transaction } from '../ledger/contract.ts';
import { Spaces } from '../spaces/spaces.ts';

/** One run of an agent, in one space. Its `name` is the handle that the agent passes. */
export interface Session extends Nameable {
  readonly actor: string;
  readonly space: string;
  readonly openedAt: number;
}

/** Where a request takes place. */
export interface Place {
  readonly space: string;
  readonly session?: string;
}

export class Sessions {
  readonly #sessions = new Map<string, Session>();
  /** An actor can use one handle in several spaces, and each is a session of its own. */
  readonly #byHandle = new Map<string, Session[]>();
  readonly #opened = perTransaction(() => new Map<string, string>());
  readonly #spaces: Spaces;

  constructor(core: Core) {
    this.#spaces = core.use(Spaces);
    core.ledger.on(sessionOpened, ({ header: { seq, at, actor = '', space = '' }, body }) => {
      const session = { id: idOf('ses', seq), name: body?.name, nameSeq: seq, actor, space, openedAt: at };
      this.#sessions.set(session.id, session);
      if (body) this.#byHandle.set(keyOf(actor, body.name), [...this.#withHandle(actor, body.name), session]);
    });
    core.ledger.onErased((seqs) => {
      for (const seq of seqs) this.#forgetHandle(this.#sessions.get(idOf('ses', seq)));
    });
  }

  get(id: string | undefined): Session | undefined {
    return id === undefined ? undefined : this.#sessions.get(id);
  }

  ref(id: string | undefined): Named | undefined {
    const session = this.get(id);
    return session && named(session);
  }

  /** Oldest first. */
  all(): Iterable<Session> {
    return this.#sessions.values();
  }

  /** The actor's own sessions that have this handle or id. */
  own(actor: Actor, ref: string): Session[] {
    const byHandle = this.#withHandle(actor.id, ref);
    const byId = this.get(ref);
    return byHandle.length === 0 && byId?.actor === actor.id ? [byId] : byHandle;
  }

  /**
   * Checks the space, and opens the session on its first use. With no space named, a handle that the actor
   * has used in just one space means that space, so that the handle alone brings an agent back.
   */
  enter(tx: Transaction, actor: Actor, asked: { space?: string; session: string }): Required<Place>;
  enter(tx: Transaction, actor: Actor, asked: { space?: string; session?: string }): Place;
  enter(tx: Transaction, actor: Actor, asked: { space?: string; session?: string }): Place {
    const known = asked.session === undefined ? [] : this.own(actor, asked.session);
    const implied = known.length === 1 ? known[0]?.space : undefined;
    const space = this.#spaces.open(tx, actor, asked.space ?? implied);
    if (asked.session === undefined) return { space };
    const session =
      known.find((candidate) => candidate.space === space)?.id ?? this.#open(tx, space, asked.session);
    return { space, session };
  }

  #open(tx: Transaction, space: string, name: string): string {
    const opened = this.#opened(tx);
    const id =
      opened.get(keyOf(space, name)) ?? tx.append(sessionOpened, { space, data: {}, body: { name } }).id;
    opened.set(keyOf(space, name), id);
    return id;
  }

  #withHandle(actor: string, handle: string): Session[] {
    return this.#byHandle.get(keyOf(actor, handle)) ?? [];
  }

  #forgetHandle(session: Session | undefined): void {
    if (session?.name === undefined) return;
    const others = this.#withHandle(session.actor, session.name).filter((other) => other !== session);
    if (others.length > 0) this.#byHandle.set(keyOf(session.actor, session.name), others);
    else this.#byHandle.delete(keyOf(session.actor, session.name));
    session.name = undefined;
  }
}

const keyOf = (id: string, handle: string) => `${id} ${handle}`;
