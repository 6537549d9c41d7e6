import type { Data, Dict } from "../../shared/values/value.ts";

export interface BusEvent {
  /** Rises with each event. It is the cursor from which to read on. */
  readonly sequence: number;
  readonly tag: string;
  /** In Salt's shape, with `_stamp`. */
  readonly data: Dict;
  /** The minion that fired it, as its link says. Absent for the master's own. */
  readonly sender?: string;
  /** The user of the job, run or runner that fired it. In a minion's own event, that is the minion's claim. */
  readonly user?: string;
  /** In ms since the epoch. */
  readonly time: number;
}

type Fields = { readonly [key: string]: Data } | Dict;

export interface EventFilter {
  /** Only events after this cursor; by default, from now on. */
  readonly after?: number;
  /** A glob. */
  readonly tag?: string;
  /** In a cluster, only those that this master fired. */
  readonly own?: boolean;
}

export type Announcer = Pick<Bus, "announce">;

export interface Bus {
  /** The sequence of the last event that was fired. In a cluster, of the last that is known to be stored. */
  cursor(): number;
  /** The cursor from which to read the events of a time, in ms since the epoch, and all later ones. */
  cursorAt(time: number): Promise<number>;
  /** Returns once it is stored. It shares a commit with writes of the same turn, and asks for no sync of its own. */
  fire(tag: string, data: Fields, sender?: string, user?: string): Promise<void>;
  /** Like `fire`, for callers that do not wait. A failure is logged. */
  announce(tag: string, data: Fields, sender?: string, user?: string): void;
  /** Announces the events that go with a write. On a full disk they wait for room, unless the write fails. */
  alongside(write: Promise<unknown>): Announcer;
  /** Stored events in order, then new ones as they come. Aborting `signal` ends the wait for new ones. */
  follow(filter: EventFilter, signal: AbortSignal): AsyncIterable<BusEvent>;
}
