// What orchestration steps need of a master. A masterless minion offers the same, as a fleet of one.
import type { Dict, Value } from "../values/value.ts";
import type { Outcome } from "./call.ts";

export interface Target {
  readonly expression: Value;
  /** Salt's `tgt_type`. */
  readonly type: string;
}

export interface Call {
  readonly function: string;
  readonly args: readonly Value[];
  readonly kwargs: Dict;
}

/** How a job ended on one minion. Only the first two carry an answer; in the others `value` says what is known. */
export interface Reply extends Outcome {
  readonly minion: string;
  readonly jid: string;
  readonly status: "succeeded" | "failed" | "unreachable" | "timed out" | "lost";
}

export interface Fleet {
  /** The accepted minions that a target names, sorted. */
  resolve(target: Target): Promise<string[]>;
  /** Sends a job to these minions alone, and gives one reply for each. */
  run(minions: readonly string[], call: Call, options?: { readonly timeoutSeconds?: number }): Promise<Reply[]>;
  runner(call: Call): Promise<Outcome>;
  wheel(call: Call): Promise<Outcome>;
}
