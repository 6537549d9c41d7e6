// From minions' dry runs to groups of minions with the same changes.
import type { Reply } from "../../../shared/functions/fleet.ts";
import { addTo } from "../../../shared/state/extend.ts";
import { stateRunCause } from "../../../shared/steps/causes.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { type Data, type Dict, isDict, toValue, type Value } from "../../../shared/values/value.ts";
import { ACTIONS, type Group, type Prediction, type Verdict, verdictOf, weightiest } from "./prediction.ts";

/** Their names say all that their comments would. */
const UNPREDICTABLE = new Set(["cmd", "module"]);

/** Many states, such as a service's, know what they would do and say so in their comment alone. */
function stateVerdict(module: string, result: Dict): Verdict {
  const verdict = verdictOf(result);
  if (verdict.action !== "unknown") return verdict;
  return UNPREDICTABLE.has(module) ? { ...verdict, comment: undefined } : { ...verdict, action: "change" };
}

function statesIn(results: Value): Prediction[] {
  const all = isDict(results) ? [...results].filter((pair): pair is [Value, Dict] => isDict(pair[1])) : [];
  return all
    .sort(([, a], [, b]) => Number(a.get("__run_num__")) - Number(b.get("__run_num__")))
    .map(([tag, result]) => {
      const [module = "", id = "", name, fun] = str(tag).split("_|-");
      return {
        id,
        function: `${module}.${fun}`,
        name: name === id ? undefined : name,
        ...stateVerdict(module, result),
      };
    })
    .filter(({ action, warnings }) => action !== "none" || warnings);
}

/** Gathers the items that have the same key, in the order that the keys first come. */
function gather<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const byKey = new Map<string, T[]>();
  for (const item of items) addTo(byKey, repr(toValue(keyOf(item) as Data)), item);
  return [...byKey.values()] as [T, ...T[]][];
}

/** What there is to say of a minion beside its states. */
function standingOf(reply: Reply, states: readonly Prediction[]): Omit<Group, "minions">[] {
  const cause = stateRunCause(reply);
  if (cause) return weightiest(states) === "fail" ? [] : [{ action: "fail", comment: cause }];
  return states.length ? [] : [{ action: "none" }];
}

export function groupReplies(replies: readonly Reply[]): Group[] {
  const all = replies
    .toSorted((a, b) => a.minion.localeCompare(b.minion, "en", { numeric: true }))
    .map((reply) => ({ reply, minion: reply.minion, states: statesIn(reply.value) }));
  const shared = gather(
    all.flatMap(({ minion, states }) => states.map((state) => ({ minion, state }))),
    ({ state }) => state,
  ).map((same) => ({ state: same[0].state, minions: same.map(({ minion }) => minion) }));
  const withStates = gather(shared, ({ minions }) => minions).map((same): Group => {
    const states = same.map(({ state }) => state);
    return { minions: same[0].minions, action: weightiest(states), states };
  });
  const others = gather(
    all.flatMap(({ reply, minion, states }) => standingOf(reply, states).map((standing) => ({ minion, standing }))),
    ({ standing }) => standing,
  ).map((same): Group => ({ minions: same.map(({ minion }) => minion), ...same[0].standing }));
  const isQuiet = ({ action }: Group): number => Number(ACTIONS[action].result === true);
  return [...withStates, ...others].sort((a, b) => isQuiet(a) - isQuiet(b) || b.minions.length - a.minions.length);
}
