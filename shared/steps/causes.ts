// Why a minion's reply is a failure, in a line.
import type { Reply } from "../functions/fleet.ts";
import { str } from "../values/repr.ts";
import { type Dict, isDict, isList, truthy, type Value } from "../values/value.ts";

const LONGEST_CAUSE = 400;
const MOST_STATES = 3;

export function brief(value: Value): string {
  const line = (isList(value) ? value.map(str).join("; ") : str(value)).trim().replace(/\s*\n\s*/g, " ");
  return line.length > LONGEST_CAUSE ? `${line.slice(0, LONGEST_CAUSE)}...` : line;
}

export const answered = ({ status }: Reply): boolean => status === "succeeded" || status === "failed";

/** Whether the minion was away, as opposed to one that took the job and lost it. */
export const silent = ({ status }: Reply): boolean => status === "unreachable" || status === "timed out";

/** Silence, or a non-zero exit status. */
export function causeOf(reply: Reply): string | undefined {
  if (!answered(reply)) return `${reply.status}. ${brief(reply.value)}`;
  if (reply.status === "succeeded" && !reply.retcode) return undefined;
  return failedStates(reply.value) ?? `exit status ${reply.retcode || 1}: ${brief(reply.value) || "no output"}`;
}

export const statesIn = (value: Value): [Value, Dict][] =>
  isDict(value) ? [...value].filter((pair): pair is [Value, Dict] => isDict(pair[1])) : [];

/** The failed states of a state run's results, the first to fail first. */
export function failedStates(results: Value): string | undefined {
  const failed = statesIn(results)
    .filter(([tag, result]) => str(tag).includes("_|-") && result.get("result") === false)
    .sort(([, a], [, b]) => Number(a.get("__run_num__")) - Number(b.get("__run_num__")));
  if (!failed.length) return undefined;
  const named = failed.slice(0, MOST_STATES).map(([tag, result]) => {
    const [module, id, , fun] = str(tag).split("_|-");
    return `'${id}' (${module}.${fun}) failed: ${brief(result.get("comment") ?? "")}`;
  });
  if (failed.length > MOST_STATES) named.push(`and ${failed.length - MOST_STATES} more states failed`);
  return named.join("; ");
}

/** As `causeOf`, for a state run: anything but results of states, none of them failed, is a failure. */
export function stateRunCause(reply: Reply): string | undefined {
  if (!answered(reply)) return causeOf(reply);
  if (!isDict(reply.value)) return `no state ran: ${brief(reply.value)}`;
  return failedStates(reply.value) ?? causeOf(reply);
}

/** Whether any state of a state run changed something, or would. A dry run of `cmd.run` would, and lists no changes. */
export const hasChanges = (results: Value): boolean =>
  statesIn(results).some(([, result]) => truthy(result.get("changes")) || result.get("result") === null);
