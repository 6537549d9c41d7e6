// Someone who has signed in, and the one door through which they reach the master.
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call, Target } from "../../shared/functions/fleet.ts";
import type { Value } from "../../shared/values/value.ts";
import type { Bus } from "../bus/bus.ts";
import type { JobRequest, Jobs, PublishedJob } from "../jobs/jobs.ts";
import type { Keys, MinionKey, Minions } from "../keys/keys.ts";
import type { Cancel } from "../runs/records.ts";
import type { Runs } from "../runs/runs.ts";
import type { Caller } from "../services.ts";

export interface Identity {
  /** The user that jobs and runs are recorded under. */
  readonly name: string;
  /** `file`, `pam` or `ldap`; `link` after a one-time link; `token` for an API token. */
  readonly eauth: string;
  /** The permission list, in Salt's form. */
  readonly perms: readonly Value[];
  /** In ms since the epoch. An API token may never expire. */
  readonly start: number;
  readonly expires?: number;
  /** What a request that came with the session's cookie must show besides. */
  readonly csrf: string;
}

export type Side = "runner" | "wheel";

/** Every method checks, and throws `NotAllowed`; what it gives is filtered; what it does or refuses is audited. */
export interface Principal extends Identity {
  /** Whether some minions are hidden. Look-ups miss them, and a target is never tried on them. */
  readonly limited: boolean;
  sees(minion: string): Promise<boolean>;
  /** Aborted when `signal` is, or the session or token expires or is revoked. Abort `signal` when the stream ends. */
  whileValid(signal: AbortSignal): AbortSignal;

  /**
   * The resolved minions on which all of the calls may run. It refuses a target that plainly asks for more, or
   * names none of a limited user's minions. It sends nothing; only a refusal is audited.
   */
  checkJob(calls: readonly Call[], target: Target): Promise<string[]>;
  /**
   * With `minions`, such as one batch of those from `checkJob`, it sends to these alone, and checks them again. Here
   * and in `call`, a `jid` must come from `jobs.newJid`, never from the client.
   */
  publish(job: Omit<JobRequest, "user">): Promise<PublishedJob>;

  /** Whether some call of the function could be allowed, for showing or hiding a button. It audits nothing. */
  may(side: Side, name: string): boolean;
  /** Checks and audits a call that the caller then carries out by other means, such as a plan. No limited user passes. */
  permit(side: Side, call: Call): Promise<void>;
  /** Runs it to its end, as `Master.runner` and `Master.wheel` do. */
  call(side: Side, call: Call, caller?: Omit<Caller, "user">): Promise<Outcome>;
  /** Returns once it is allowed and has begun. A failure of `outcome` that nobody waits for is dropped. */
  begin(side: Side, call: Call): Promise<{ readonly jid: string; readonly outcome: Promise<Outcome> }>;

  /** A minion's `pillar` is left out. */
  readonly minions: Pick<Minions, "list" | "get" | "resolve">;
  /** Listing needs the wheel function `key.list_all`, and each change the one of its name. */
  readonly keys: Pick<Keys, "list"> & {
    change(action: "accept" | "reject" | "delete", keys: readonly MinionKey[]): Promise<MinionKey[]>;
  };
  /** Another's job shows where the principal could have run it, or with `@jobs` on all of their minions. */
  readonly jobs: Pick<Jobs, "find" | "list" | "active">;
  /** `follow` also ends with the session. */
  readonly events: Pick<Bus, "cursor" | "cursorAt" | "follow">;
  /** A limited user is refused. A hidden run gives the error of one that does not exist. `follow` also ends with the session. */
  readonly runs: Pick<Runs, "list" | "page" | "follow"> & {
    /** Gives the run's id, once it is stored. `id` is from `jobs.newJid`; by default a new one. */
    start(call: Call, id?: string): Promise<string>;
    cancel(id: string, how: Cancel): Promise<void>;
    resume(id: string): Promise<void>;
  };
  /** Whether the principal may read everyone's work, and so what has no filter, such as reactions. */
  readonly seesAll: boolean;
}
