// The locks' queues in the store. Each change is decided inside its write, so that all masters agree on who holds what.
import { UserError } from "../../shared/errors.ts";
import type { Messages } from "../cluster/messages.ts";
import type { Topic } from "../cluster/topic.ts";
import type { Database, Store } from "../store/store.ts";
import { LockQueues, type LockRequest, type LockState, type Ticket } from "./lock-queues.ts";

const CHANGED: Topic<null> = { name: "locks" };

const readQueues = async (db: Database): Promise<LockQueues> =>
  new LockQueues(await db.selectFrom("run_locks").selectAll().orderBy("sequence").execute());

const numbersOf = (tickets: readonly Ticket[]): number[] => tickets.map(({ sequence }) => sequence);

export class Locks {
  /** As last read or written. */
  #queues = new LockQueues();
  readonly #waiters = new Map<LockRequest, { resolve(): void; reject(error: Error): void }>();

  constructor(
    private readonly store: Store,
    private readonly messages?: Messages,
  ) {
    messages?.on(CHANGED, () => this.load());
  }

  /** Takes up the queues as they are stored. With `live`, the tickets of all other runs are dropped. */
  async load(live?: ReadonlySet<string>): Promise<void> {
    this.#show(await this.store.read(readQueues));
    if (live && this.#queues.some(({ run }) => !live.has(run))) await this.#drop(({ run }) => !live.has(run));
  }

  /** Resolves once the lock is held, and that is stored. `onWait` hears whom a new request has to wait for. */
  async take(request: LockRequest, onWait: (behind: string[]) => void): Promise<void> {
    const work = async (db: Database): Promise<{ queues: LockQueues; added?: Ticket }> => {
      const queues = await readQueues(db);
      const added = queues.find(request) ? undefined : queues.add(request);
      if (added) await db.insertInto("run_locks").values(added).execute();
      return { queues: await this.#grant(db, queues), added };
    };
    const { queues, added } = await this.store.write(work, { sync: false });
    const held = new Promise<void>((resolve, reject) => this.#waiters.set({ ...request }, { resolve, reject }));
    this.#show(queues);
    if (added && !added.held) onWait(queues.runsAhead(added));
    await held;
  }

  release({ name, run, path }: LockRequest): Promise<void> {
    return this.#drop((one) => one.name === name && one.run === run && one.path === path);
  }

  /** Takes a run out of every queue that it waits in. */
  giveUp(run: string): Promise<void> {
    return this.#drop((one) => one.run === run && !one.held);
  }

  releaseAll(run: string): Promise<void> {
    return this.#drop((one) => one.run === run);
  }

  stateOf(run: string): LockState {
    return this.#queues.stateOf(run);
  }

  async #drop(chosen: (ticket: Ticket) => boolean): Promise<void> {
    const work = async (db: Database): Promise<LockQueues> => {
      const queues = await readQueues(db);
      const gone = queues.drop(chosen);
      if (!gone.length) return queues;
      await db.deleteFrom("run_locks").where("sequence", "in", numbersOf(gone)).execute();
      return this.#grant(db, queues);
    };
    this.#show(await this.store.write(work, { sync: false }));
  }

  async #grant(db: Database, queues: LockQueues): Promise<LockQueues> {
    const granted = numbersOf(queues.grant());
    if (granted.length) await db.updateTable("run_locks").set({ held: 1 }).where("sequence", "in", granted).execute();
    await this.messages?.tellIn(db, CHANGED, null);
    return queues;
  }

  #show(queues: LockQueues): void {
    this.#queues = queues;
    for (const [request, { resolve, reject }] of this.#waiters) {
      const ticket = queues.find(request);
      if (ticket && !ticket.held) continue;
      this.#waiters.delete(request);
      if (ticket) resolve();
      else reject(new UserError(`Cancelled while it waited for the lock '${request.name}'.`));
    }
  }
}
