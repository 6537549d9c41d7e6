import type { Context } from "../../functions/context.ts";

/** `up` takes requests. `disabled` was taken out by someone; `down` by its own health. */
export type Condition = "up" | "down" | "disabled";

/** The backend as one balancer sees it. */
export interface View {
  readonly balancer: string;
  readonly servers: ReadonlyMap<string, Condition>;
}

/** What a drain rests on. Each balancer tests it again, for the look that it comes from may be old. */
export interface Grounds {
  /** The nodes that leave together. */
  readonly wave: readonly string[];
  /** Whether it was this run that disabled the node. */
  readonly isOurs: boolean;
}

export interface Drained {
  /** Why it failed, on the balancers that began it. */
  readonly cause?: string;
  /** The balancers on which the grounds no longer hold, and that changed nothing. */
  readonly refusedBy: readonly string[];
}

/**
 * What a rollout needs of a kind of balancer. Each method acts on all the balancers, through the journal of the
 * context that it is given. Those that change something give the cause of a failure, or undefined.
 */
export interface Balancer {
  /** Rollouts that share it take turns. */
  readonly lock: string;
  serverOf(node: string): string;
  /** Throws unless every balancer answers. */
  look(context: Context): Promise<View[]>;
  /** Sends the node nothing new, waits for its sessions to end, and keeps it out. */
  drain(context: Context, node: string, grounds?: Grounds): Promise<Drained>;
  restore(context: Context, node: string, except?: readonly string[]): Promise<string | undefined>;
  waitUntilUp(context: Context, node: string): Promise<string | undefined>;
}
