// A plan is a tree of predictions: steps hold steps or groups of minions, and groups hold states.
import type { Colour } from "../../../shared/output/style.ts";
import { hasChanges, hasFailed, type Result } from "../../../shared/state/results.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, isDict } from "../../../shared/values/value.ts";

export interface Meaning {
  readonly mark: string;
  readonly colour: Colour;
  /** What is said beside one step, and after a count of them. */
  readonly label: string;
  readonly counted: string;
  /** What it is to the requisites of other steps, as a state's result: null is a change. */
  readonly result: boolean | null;
}

/** All that can be predicted, the weightiest first. The report, its summary and the requisites go by this table alone. */
export const ACTIONS = {
  fail: { mark: "✗", colour: "boldRed", label: "would fail", counted: "would fail", result: false },
  blocked: { mark: "·", colour: "red", label: "would not run", counted: "blocked", result: false },
  replace: { mark: "±", colour: "boldRed", label: "would be replaced", counted: "to replace", result: null },
  delete: { mark: "-", colour: "red", label: "would be deleted", counted: "to delete", result: null },
  create: { mark: "+", colour: "green", label: "would be created", counted: "to create", result: null },
  update: { mark: "~", colour: "boldYellow", label: "would be updated", counted: "to update", result: null },
  change: { mark: "~", colour: "boldYellow", label: "would change", counted: "would change", result: null },
  unknown: {
    mark: "?",
    colour: "cyan",
    label: "would run, effect not predictable",
    counted: "not predictable",
    result: null,
  },
  none: { mark: "=", colour: "green", label: "nothing to change", counted: "unchanged", result: true },
  skip: { mark: "·", colour: "green", label: "skipped", counted: "skipped", result: true },
  standby: {
    mark: "·",
    colour: "green",
    label: "runs only after a failure",
    counted: "only after a failure",
    result: true,
  },
} satisfies Record<string, Meaning>;

export type Action = keyof typeof ACTIONS;

export interface Verdict {
  readonly action: Action;
  readonly comment?: string;
  readonly changes?: Dict;
  /** The arguments whose values are known only in the run. */
  readonly pending?: readonly string[];
  readonly warnings?: readonly string[];
  readonly groups?: readonly Group[];
  /** Those of a nested orchestration. */
  readonly steps?: readonly Prediction[];
}

export interface Prediction extends Verdict {
  readonly id: string;
  readonly function: string;
  /** Where it differs from the id. */
  readonly name?: string;
}

/** What some minions have in common. A minion is in as many groups as it takes to say each thing once. */
export interface Group {
  readonly minions: readonly string[];
  readonly action: Action;
  readonly comment?: string;
  readonly states?: readonly Prediction[];
}

export interface Plan {
  /** What would keep the run from starting. With any, there are no steps. */
  readonly errors: readonly string[];
  readonly steps: readonly Prediction[];
}

/** What several predictions come to together. */
export function weightiest(all: readonly { readonly action: Action }[]): Action {
  const found = (Object.keys(ACTIONS) as Action[]).find((action) => all.some((one) => one.action === action));
  return found && ACTIONS[found].result !== true ? found : "none";
}

export const hasFailures = ({ errors, steps }: Plan): boolean =>
  errors.length > 0 || steps.some(({ action }) => ACTIONS[action].result === false);

/** What the result of a resource may say under `action`. */
const OWN_ACTIONS = ["create", "update", "replace", "delete"] as const;

function actionOf(result: Result): Action {
  if (hasFailed(result)) return "fail";
  const own = OWN_ACTIONS.find((action) => action === result.get("action"));
  if (own) return own;
  if (hasChanges(result)) return "change";
  return result.get("result") === null ? "unknown" : "none";
}

/** Reads the result of a dry run. Its comment is kept where no changes say the same. */
export function verdictOf(result: Result): Verdict {
  const [action, changes] = [actionOf(result), result.get("changes")];
  const warnings = asList(result.get("warnings")).map(str);
  const comment = asList(result.get("comment")).map(str).join("\n");
  if (result.has("pending")) return { action, pending: asList(result.get("pending")).map(str) };
  return {
    action,
    comment: action === "fail" || action === "unknown" ? comment : undefined,
    changes: isDict(changes) && changes.size ? changes : undefined,
    warnings: warnings.length ? warnings : undefined,
  };
}
