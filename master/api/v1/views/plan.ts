// A plan's tree as one list.
import { toDict } from "../../../../shared/values/value.ts";
import { ACTIONS, type Group, hasFailures, type Plan, type Prediction } from "../../../check/plan/prediction.ts";
import type { Master } from "../../../services.ts";
import type * as shapes from "../shapes/plan.ts";
import type { Mask } from "./mask.ts";
import { maskFor } from "./results.ts";

function predictionView(prediction: Prediction, mask: Mask): shapes.Prediction {
  const { id, name, action, comment, changes, pending, warnings } = prediction;
  return {
    id: mask.text(id),
    function: prediction.function,
    name: mask.maybe(name),
    action,
    label: ACTIONS[action].label,
    comment: mask.maybe(comment),
    ...mask.changes(toDict({ changes })),
    pending: pending && [...pending],
    warnings: warnings?.map((warning) => mask.text(warning)),
  };
}

const groupView = ({ minions, action, comment, states = [] }: Group, mask: Mask): shapes.PlanGroup => ({
  minions: [...minions],
  action,
  label: ACTIONS[action].label,
  comment: mask.maybe(comment),
  states: states.map((state) => predictionView(state, mask)),
});

const flatten = (steps: readonly Prediction[], depth = 0): (readonly [Prediction, number])[] =>
  steps.flatMap((step) => [[step, depth] as const, ...flatten(step.steps ?? [], depth + 1)]);

export async function planView(master: Master, plan: Plan, mask: Mask): Promise<shapes.Plan> {
  const steps = flatten(plan.steps).map(async ([step, depth]): Promise<shapes.PlanStep> => {
    // The minions of a group gave the same text, so any secret in it is in the pillar of each.
    const groups = (step.groups ?? []).map(async (group) =>
      groupView(group, await maskFor(master, group.minions.slice(0, 1), mask)),
    );
    return { ...predictionView(step, mask), depth, groups: await Promise.all(groups) };
  });
  const errors = plan.errors.map((error) => mask.text(error));
  return { errors, fails: hasFailures(plan), steps: await Promise.all(steps) };
}
