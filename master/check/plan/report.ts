// How a plan reads.
import { NOT_YET_KNOWN } from "../../../shared/functions/state.ts";
import { type Colour, defuse, linesOf, paint, type Style } from "../../../shared/output/style.ts";
import { repr, str } from "../../../shared/values/repr.ts";
import { type Data, type Dict, isDict, isList, type Value } from "../../../shared/values/value.ts";
import { counted } from "../wording.ts";
import { ACTIONS, type Action, type Group, hasFailures, type Plan, type Prediction } from "./prediction.ts";

const MOST_MINIONS_NAMED = 12;
const DIFF_COLOURS: Readonly<Record<string, Colour>> = { "+": "green", "-": "red", "@": "cyan" };

const indented = (lines: readonly string[], by = 4): string[] => lines.map((line) => " ".repeat(by) + line);

const oneLine = (text: string): string => defuse(text.replace(/\s+/g, " "));

const textLines = (text: string | undefined): string[] => (text ? linesOf(text).map((line) => defuse(line)) : []);

function diffLines(diff: string, style: Style): string[] {
  const hunks = diff.replace(/^--- .*\n\+\+\+ .*\n/, "");
  return linesOf(hunks).map((line) => {
    const colour = DIFF_COLOURS[line[0] ?? ""];
    return colour ? paint(style, colour, line) : defuse(line);
  });
}

function changeLines(changes: Dict, style: Style): string[] {
  return [...changes].flatMap(([key, value]): string[] => {
    const name = oneLine(str(key));
    if (typeof value === "string" && value.trim().includes("\n")) {
      return key === "diff" ? diffLines(value, style) : [`${name}:`, ...indented(textLines(value), 2)];
    }
    if (!isDict(value) || !value.size)
      return [`${name}: ${oneLine(isList(value) ? value.map(str).join(", ") : str(value))}`];
    const side = (which: string): string => oneLine(repr(value.get(which) as Value));
    if (value.size === 2 && value.has("old") && value.has("new")) return [`${name}: ${side("old")} -> ${side("new")}`];
    return [`${name}:`, ...indented(changeLines(value, style), 2)];
  });
}

function minionNames(minions: readonly string[]): string {
  const more = minions.length - MOST_MINIONS_NAMED;
  return oneLine(minions.slice(0, MOST_MINIONS_NAMED).join(", ")) + (more > 0 ? ` and ${more} more` : "");
}

function groupLines({ minions, action, comment, states }: Group, style: Style): string[] {
  const names = paint(style, "boldBlue", minionNames(minions));
  if (states)
    return [
      `${names}:`,
      ...indented(
        states.flatMap((state) => predictionLines(state, style)),
        2,
      ),
    ];
  const { colour, label, result } = ACTIONS[action];
  const said = result === false ? `${label}: ${comment}` : (comment ?? label);
  return [`${names}: ${result === null ? oneLine(said) : paint(style, colour, oneLine(said))}`];
}

function predictionLines(prediction: Prediction, style: Style): string[] {
  const {
    id,
    function: name,
    action,
    comment,
    changes,
    pending = [],
    warnings = [],
    groups = [],
    steps = [],
  } = prediction;
  const { mark, colour, label } = ACTIONS[action];
  const what = oneLine(prediction.name ? `${name} ${prediction.name}` : name);
  const below = [
    textLines(comment),
    changes ? changeLines(changes, style) : [],
    pending.map((argument) => `${oneLine(argument)}: ${NOT_YET_KNOWN}`),
    warnings.map((warning) => `${paint(style, "boldYellow", "warning")}: ${oneLine(warning)}`),
    groups.flatMap((group) => groupLines(group, style)),
    steps.flatMap((step) => predictionLines(step, style)),
  ];
  return [
    `${paint(style, colour, mark)} ${oneLine(id)} (${what}): ${paint(style, colour, label)}`,
    ...indented(below.flat()),
  ];
}

/** A step that holds others is counted as those. */
const leaves = (steps: readonly Prediction[]): Prediction[] =>
  steps.flatMap((step) => (step.steps?.length ? leaves(step.steps) : step));

function summaryOf(plan: Plan): { steps: number; actions: Map<Action, number>; minions: string[] } {
  const all = leaves(plan.steps);
  const count = (action: Action): number => all.filter((step) => step.action === action).length;
  const touched = all.flatMap(({ groups = [] }) =>
    groups.filter(({ action, states = [] }) =>
      [{ action }, ...states].some((one) => ACTIONS[one.action].result === null),
    ),
  );
  return {
    steps: all.length,
    actions: new Map((Object.keys(ACTIONS) as Action[]).map((action) => [action, count(action)])),
    minions: [...new Set(touched.flatMap(({ minions }) => minions))].sort(),
  };
}

export function formatPlan(plan: Plan, style: Style): string {
  if (plan.errors.length) {
    return [...plan.errors.flatMap(textLines), paint(style, "boldRed", "No plan: the run could not start.")].join("\n");
  }
  const { steps, actions, minions } = summaryOf(plan);
  const counts = [...actions].flatMap(([action, count]) => (count ? `${count} ${ACTIONS[action].counted}` : []));
  const reach = minions.length ? ` It would act on ${counted(minions.length, "minion")}.` : "";
  const summary = `Plan of ${counted(steps, "step")}${steps ? ": " : ""}${counts.join(", ")}.${reach} Nothing was changed.`;
  const lines = plan.steps.flatMap((step) => predictionLines(step, style));
  return [...lines, "", hasFailures(plan) ? paint(style, "boldRed", summary) : summary].join("\n").trimStart();
}

export function planData(plan: Plan): Data {
  const { steps, actions, minions } = summaryOf(plan);
  const summary = { steps, ...Object.fromEntries(actions), minions };
  return { ok: !hasFailures(plan), errors: plan.errors, summary, steps: plan.steps as unknown as Data };
}
