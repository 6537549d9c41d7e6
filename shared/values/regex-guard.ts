// Ends a regular expression that backtracks without end. V8 can be interrupted only by the time-out of a `vm` script,
// which starts a thread each time. So a match that cannot take long, as most cannot, goes without.
import type vm from "node:vm";
import { codeOf, UserError } from "../errors.ts";
import { limits } from "../limits.ts";
import { repr } from "./repr.ts";

/** Some tenths of a second, at the worst. */
const UNGUARDED_STEPS = 1e8;
const CALL = "saltern.guardedMatch";

let script: vm.Script | undefined;
/** While a target is tried on a fleet, its matches share one allowance. */
let shared: { spentMs: number } | undefined;

function tooSlow(pattern: string): UserError {
  const option = shared ? "max_target_seconds" : "max_regex_seconds";
  return new UserError(
    `The regular expression ${repr(pattern)} was stopped after ${limits[option]} s (${option}). ` +
      "Look for repeats that can match the same text, as in (a+)+.",
  );
}

function interruptibly<T>(work: () => T, seconds: number): T {
  script ??= new (process.getBuiltinModule("node:vm").Script)(`globalThis[Symbol.for("${CALL}")]()`);
  Reflect.set(globalThis, Symbol.for(CALL), work);
  try {
    return script.runInThisContext({ timeout: Math.ceil(seconds * 1000), displayErrors: false });
  } finally {
    Reflect.set(globalThis, Symbol.for(CALL), undefined);
  }
}

function charged<T>(work: () => T, to: { spentMs: number }): T {
  const start = performance.now();
  const result = work();
  to.spentMs += performance.now() - start;
  return result;
}

/** Runs `match`, which takes at most `steps`, and may be cut off anywhere: it must change nothing. */
export function guarded<T>(pattern: string, steps: number, match: () => T): T {
  const allowance = shared;
  const seconds = allowance ? limits.max_target_seconds : limits.max_regex_seconds;
  if (allowance && allowance.spentMs > seconds * 1000) throw tooSlow(pattern);
  const work = allowance ? () => charged(match, allowance) : match;
  try {
    return steps <= UNGUARDED_STEPS ? work() : interruptibly(work, seconds);
  } catch (error) {
    if (codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") throw tooSlow(pattern);
    // V8 compiles a pattern at its first use, and has a stack of a fixed size for backtracking.
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    throw new UserError(`The regular expression ${repr(pattern.slice(0, 200))} is too large, or its text is.`);
  }
}

/** All the matches that `work` makes may take `max_target_seconds` together, less what `allowance` has spent. */
export function withTargetAllowance<T>(work: () => T, allowance = { spentMs: 0 }): T {
  shared = allowance;
  try {
    return work();
  } finally {
    shared = undefined;
  }
}
