// Named locks with a queue each. A holder is a scope of a run, and what runs inside that scope may take the lock too.
import { UserError } from "../../shared/errors.ts";
import { isWithin } from "../../shared/steps/journal/entries.ts";
import type { RunTables } from "../store/schema/runs.ts";

export type Ticket = RunTables["run_locks"];
export type LockRequest = Pick<Ticket, "name" | "run" | "path">;

export interface LockState {
  readonly holds: string[];
  /** Each lock that the run waits for, with the runs that are ahead of it. */
  readonly waits: { readonly name: string; readonly behind: string[] }[];
}

const encloses = (outer: Ticket, inner: Ticket): boolean => outer.run === inner.run && isWithin(inner.path, outer.path);

export class LockQueues {
  /** In the order of `sequence`. */
  constructor(private tickets: Ticket[] = []) {}

  find({ name, run, path }: LockRequest): Ticket | undefined {
    return this.tickets.find((one) => one.name === name && one.run === run && one.path === path);
  }

  some(chosen: (ticket: Ticket) => boolean): boolean {
    return this.tickets.some(chosen);
  }

  add({ name, run, path }: LockRequest): Ticket {
    const ticket: Ticket = { name, run, path, held: 0, sequence: (this.tickets.at(-1)?.sequence ?? 0) + 1 };
    this.#refuseDeadlock(ticket);
    this.tickets.push(ticket);
    return ticket;
  }

  drop(chosen: (ticket: Ticket) => boolean): Ticket[] {
    const gone = this.tickets.filter(chosen);
    this.tickets = this.tickets.filter((one) => !chosen(one));
    return gone;
  }

  /** Gives those whose turn has come. */
  grant(): Ticket[] {
    const granted: Ticket[] = [];
    for (const ticket of this.tickets) {
      if (!ticket.held && !this.#ahead(ticket).length) granted.push(Object.assign(ticket, { held: 1 }));
    }
    return granted;
  }

  stateOf(run: string): LockState {
    const own = this.tickets.filter((one) => one.run === run);
    return {
      holds: [...new Set(own.filter(({ held }) => held).map(({ name }) => name))],
      waits: own.filter(({ held }) => !held).map((one) => ({ name: one.name, behind: this.runsAhead(one) })),
    };
  }

  /** Holders come first. Those who merely wait count too, unless a scope around the ticket holds the lock. */
  #ahead(ticket: Ticket): Ticket[] {
    const others = this.tickets.filter((one) => one.name === ticket.name && one !== ticket);
    const inherited = others.some((one) => one.held && encloses(one, ticket));
    return others.filter((one) => (one.held ? !encloses(one, ticket) : !inherited && one.sequence < ticket.sequence));
  }

  runsAhead(ticket: Ticket): string[] {
    return [...new Set(this.#ahead(ticket).map(({ run }) => run))];
  }

  /** A ticket waits for those ahead of it, and a holder for whatever waits inside it. */
  #refuseDeadlock(ticket: Ticket): void {
    const reached = new Set(this.#ahead(ticket));
    for (const one of reached) {
      if (one.held && encloses(one, ticket)) {
        throw new UserError(
          `Waiting for the lock '${ticket.name}' would never end: run ${this.runsAhead(ticket)[0]} has it, ` +
            `and waits for the lock '${one.name}', which this run has. Take locks in the same order everywhere.`,
        );
      }
      const next = one.held ? this.tickets.filter((inner) => !inner.held && encloses(one, inner)) : this.#ahead(one);
      for (const further of next) reached.add(further);
    }
  }
}
