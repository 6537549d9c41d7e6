import * as v from "valibot";
import { about, data, note, texts } from "./common.ts";

export const PlanAction = v.picklist([
  ...["fail", "blocked", "replace", "delete", "create", "update"],
  ...["change", "unknown", "none", "skip", "standby"],
] as const);
export type PlanAction = v.InferOutput<typeof PlanAction>;

export const Prediction = v.strictObject({
  id: v.string(),
  function: v.string(),
  name: note("Where it differs from the id."),
  action: PlanAction,
  label: about(v.string(), "The action in words, such as `would change`."),
  comment: v.optional(v.string()),
  diff: note("The unified diff of a file. It is not repeated in `changes`."),
  changes: v.optional(data),
  pending: v.optional(about(texts, "The arguments whose values are known only in the run.")),
  warnings: v.optional(texts),
});
export type Prediction = v.InferOutput<typeof Prediction>;

export const PlanGroup = v.strictObject({
  minions: texts,
  action: PlanAction,
  label: v.string(),
  comment: v.optional(v.string()),
  states: v.array(Prediction),
});
export type PlanGroup = v.InferOutput<typeof PlanGroup>;

export const PlanStep = v.strictObject({
  ...Prediction.entries,
  depth: about(v.number(), "0, or more for the steps of a nested orchestration, which follow the step that runs it."),
  groups: about(v.array(PlanGroup), "Its minions, grouped by what they have in common."),
});
export type PlanStep = v.InferOutput<typeof PlanStep>;

export const Plan = v.strictObject({
  errors: about(texts, "What would keep the run from starting. With any, there are no steps."),
  fails: about(v.boolean(), "Whether there are errors, or a step would fail."),
  steps: v.array(PlanStep),
});
export type Plan = v.InferOutput<typeof Plan>;
