// A target's regular expressions, tried apart from the target: by a process that can afford to be held up.
import { UserError } from "../errors.ts";
import type { Target } from "../functions/fleet.ts";
import { compileRegex, type PyRegex } from "../values/regex.ts";
import { withTargetAllowance } from "../values/regex-guard.ts";
import type { Dict } from "../values/value.ts";
import { compileTarget } from "./target.ts";

export interface Trial {
  readonly target: Target;
  readonly nodegroups: Dict;
  /** Each pattern, with the texts to try it on. */
  readonly texts: ReadonlyMap<string, readonly string[]>;
  /** Of `max_target_seconds`, by this target's earlier trials. */
  readonly spentMs: number;
}

export interface Findings {
  /** For each pattern, in the order of its texts. */
  readonly matches: ReadonlyMap<string, readonly boolean[]>;
  readonly spentMs: number;
}

/** A grain target is cut at every delimiter, and a cut that is no regular expression just matches nothing. */
function ifValid(pattern: string): PyRegex | undefined {
  try {
    return compileRegex(pattern);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Throws if the target is malformed, or takes too long. */
export function holdTrial({ target, nodegroups, texts, spentMs }: Trial): Findings {
  compileTarget(target, { nodegroups, delimiter: target.delimiter });
  const allowance = { spentMs };
  const tryAll = ([pattern, all]: [string, readonly string[]]): [string, boolean[]] => {
    const regex = ifValid(pattern);
    return [pattern, all.map((text) => Boolean(regex?.match(text)))];
  };
  const matches = withTargetAllowance(() => new Map([...texts].map(tryAll)), allowance);
  return { matches, spentMs: allowance.spentMs };
}
