// Named locks with a queue each. A holder is a scope of a run, and what runs inside that scope may take the lock too.
import { UserError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/steps/journal/entries.ts";
import type { RunTables } from "../store/schema/runs.ts";
import type { Store } from "../store/store.ts";

type Ticket = RunTables["run_locks"];
export type LockRequest = Pick<Ticket, "name" | "run" | "path">;

export interface LockState {
  readonly holds: string[];
  /** Each lock that the run waits for, with the runs that are ahead of it. */
  readonly waits: { readonly name: string; readonly behind: string[] }[];
}

const encloses = (outer: Ticket, inner: Ticket): boolean => outer.run === inner.run && isWithin(inner.path, outer.path);

export class Locks {
  #tickets: Ticket[] = [];
  readonly #waiters = new Map<Ticket, { resolve(stored: Promise<unknown>): void; reject(error: Error): void }>();

  constructor(private readonly store: Store) {}

  /** Takes up the queues as they were stored, less the tickets of runs that are no longer live. */
  async load(live: ReadonlySet<string>): Promise<void> {
    this.#tickets = await this.store.read((db) => db.selectFrom("run_locks").selectAll().orderBy("sequence").execute());
    await this.#drop(({ run }) => !live.has(run));
  }

  /** Resolves once the lock is held, and that is stored. `onWait` hears whom a new request has to wait for. */
  async take(request: LockRequest, onWait: (behind: string[]) => void): Promise<void> {
    const { name, run, path } = request;
    const known = this.#tickets.find((one) => one.name === name && one.run === run && one.path === path);
    if (known?.held) return;
    const ticket: Ticket = known ?? { name, run, path, held: 0, sequence: (this.#tickets.at(-1)?.sequence ?? 0) + 1 };
    if (!known) {
      this.#refuseDeadlock(ticket);
      this.#tickets.push(ticket);
    }
    const row = { ...ticket };
    const stored = known ?? this.store.write((db) => db.insertInto("run_locks").values(row).execute(), { sync: false });
    const held = new Promise((resolve, reject) => this.#waiters.set(ticket, { resolve, reject }));
    this.#grant();
    if (!ticket.held && !known) onWait(this.#runsAhead(ticket));
    await Promise.all([stored, held]);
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
    const own = this.#tickets.filter((one) => one.run === run);
    return {
      holds: [...new Set(own.filter(({ held }) => held).map(({ name }) => name))],
      waits: own.filter(({ held }) => !held).map((one) => ({ name: one.name, behind: this.#runsAhead(one) })),
    };
  }

  /** Holders come first. Those who merely wait count too, unless a scope around the ticket holds the lock. */
  #ahead(ticket: Ticket): Ticket[] {
    const others = this.#tickets.filter((one) => one.name === ticket.name && one !== ticket);
    const inherited = others.some((one) => one.held && encloses(one, ticket));
    return others.filter((one) => (one.held ? !encloses(one, ticket) : !inherited && one.sequence < ticket.sequence));
  }

  #runsAhead(ticket: Ticket): string[] {
    return [...new Set(this.#ahead(ticket).map(({ run }) => run))];
  }

  /** A ticket waits for those ahead of it, and a holder for whatever waits inside it. */
  #refuseDeadlock(ticket: Ticket): void {
    const reached = new Set(this.#ahead(ticket));
    for (const one of reached) {
      if (one.held && encloses(one, ticket)) {
        throw new UserError(
          `Waiting for the lock '${ticket.name}' would never end: run ${this.#runsAhead(ticket)[0]} has it, ` +
            `and waits for the lock '${one.name}', which this run has. Take locks in the same order everywhere.`,
        );
      }
      const next = one.held ? this.#tickets.filter((inner) => !inner.held && encloses(one, inner)) : this.#ahead(one);
      for (const further of next) reached.add(further);
    }
  }

  #grant(): void {
    for (const [ticket, waiter] of this.#waiters) {
      if (this.#ahead(ticket).length) continue;
      ticket.held = 1;
      this.#waiters.delete(ticket);
      const { sequence } = ticket;
      const hold = this.store.write(
        (db) => db.updateTable("run_locks").set({ held: 1 }).where("sequence", "=", sequence).execute(),
        { sync: false },
      );
      waiter.resolve(hold);
    }
  }

  async #drop(chosen: (ticket: Ticket) => boolean): Promise<void> {
    const gone = this.#tickets.filter(chosen);
    if (!gone.length) return;
    this.#tickets = this.#tickets.filter((one) => !chosen(one));
    for (const ticket of gone) {
      this.#waiters.get(ticket)?.reject(new UserError(`Cancelled while it waited for the lock '${ticket.name}'.`));
      this.#waiters.delete(ticket);
    }
    const numbers = gone.map(({ sequence }) => sequence);
    const stored = this.store.write((db) => db.deleteFrom("run_locks").where("sequence", "in", numbers).execute(), {
      sync: false,
    });
    this.#grant();
    await stored;
  }
}
