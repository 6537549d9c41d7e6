// What a caller of `runStates` can set, and what it is told.
import type { Declared, StateContext } from "../functions/state.ts";
import type { Dict, Value } from "../values/value.ts";
import type { Graph } from "./graph.ts";

export interface Observer {
  /** Before any state starts. */
  linked?(graph: Graph): void;
  /** Its requisites are met and it is about to be planned. A state that they rule out only ends. */
  started?(state: Declared): void | Promise<void>;
  /** Attempt number `attempt` gave `result`, and the next begins at `deadline`, in milliseconds since 1970. */
  retrying?(state: Declared, retry: { attempt: number; deadline: number; result: Dict }): void | Promise<void>;
  ended?(state: Declared, result: Dict): void | Promise<void>;
}

/**
 * Resolves `__slot__:KIND:TEXT`. It is given TEXT without the `~` part, which the engine appends, and the results so
 * far by tag. A `UserError` fails the state.
 */
export type SlotResolver = (
  text: string,
  results: ReadonlyMap<Value, Dict>,
  context: StateContext,
) => Value | Promise<Value>;

export interface RunOptions {
  /** A dry run. */
  readonly test?: boolean;
  /** Plan nothing, and report every state as fine. */
  readonly mock?: boolean;
  /** For the states that do not say. Default: the option `failhard`. */
  readonly failhard?: boolean;
  /** Fire an event as each state ends. Default: the option `state_events`. */
  readonly events?: boolean;
  /** Run only the states of this id, and what they need. */
  readonly only?: string;
  /** For `state.single`: there is no tree, so requisites have nothing to name. */
  readonly alone?: boolean;
  readonly observer?: Observer;
  /** Slot kinds besides `salt`. */
  readonly slots?: Readonly<Record<string, SlotResolver>>;
}

export interface RunOutcome {
  /** Salt's results by tag. */
  readonly results: Map<Value, Dict>;
  /** 0, or 2 when a state failed, or the job was stopped before the last had run. */
  readonly retcode: number;
  /** The states that never started. After a stop they are in `results` too, as failed; after `failhard` they are not. */
  readonly notRun: readonly Declared[];
}
