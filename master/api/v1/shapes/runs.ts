import * as v from "valibot";
import { about, Call, count, data, MinionResult, mapping, note, texts, time } from "./common.ts";

export const RunStatus = v.picklist(["running", "succeeded", "failed", "cancelled"]);

export const Run = v.strictObject({
  id: v.string(),
  title: v.string(),
  user: v.string(),
  status: RunStatus,
  cancel: v.optional(about(v.picklist(["gently", "by force"]), "Set once somebody has cancelled it.")),
  started: time,
  ended: v.optional(time),
});
export type Run = v.InferOutput<typeof Run>;

export const Line = v.strictObject({ time, text: v.string() });
export type Line = v.InferOutput<typeof Line>;

export const Phase = v.picklist(["drain", "apply", "check", "restore", "rollback"]);
export type Phase = v.InferOutput<typeof Phase>;

export const RolloutNode = v.strictObject({
  minion: v.string(),
  status: about(
    v.picklist([
      ...["waiting", "running", "upgraded", "current", "disabled", "untouched"],
      ...["dry run failed", "not drained", "rolled back", "left out"],
    ] as const),
    "`current` needed no change, and `untouched` was still waiting when the rollout stopped.",
  ),
  phases: about(
    v.array(v.strictObject({ phase: Phase, started: time, ended: v.optional(time), failed: v.optional(v.boolean()) })),
    "In order. The node is in the one that has not ended. A check and a restore come again after a rollback.",
  ),
  cause: v.optional(v.string()),
});
export type RolloutNode = v.InferOutput<typeof RolloutNode>;

export const StepStatus = v.picklist([
  ...["waiting", "running", "changed", "unchanged", "would change"],
  ...["skipped", "failed", "blocked"],
] as const);
export type StepStatus = v.InferOutput<typeof StepStatus>;

export const Step = v.strictObject({
  key: about(v.string(), "Names it within its run."),
  order: about(count, "Sort by this for the order of the files."),
  parent: note("The key of the step that runs the orchestration that this one is in."),
  id: v.string(),
  function: v.string(),
  file: v.optional(v.string()),
  line: v.optional(count),
  needs: about(
    v.array(v.strictObject({ step: v.string(), requisite: v.string() })),
    "The keys of the steps that come before it, each with the requisite that says so.",
  ),
  status: about(StepStatus, "`skipped` was ruled out by its requisites, and `blocked` by a failure or a cancel."),
  started: v.optional(time),
  ended: v.optional(time),
  comment: v.string(),
  lines: v.array(Line),
  counts: v.optional(
    about(v.strictObject({ total: count, running: count, succeeded: count, failed: count }), "Of its minions."),
  ),
  nodes: v.optional(about(v.array(RolloutNode), "Those of a rollout.")),
});
export type Step = v.InferOutput<typeof Step>;

export const RunView = v.strictObject({
  run: Run,
  call: about(Call, "What started it."),
  steps: v.array(Step),
  lines: about(v.array(Line), "What belongs to no step, such as a wait for a lock."),
  errors: about(texts, "What kept it from running its steps, such as a render's errors."),
  cursor: about(count, "To follow it from here, give this as `after`."),
});
export type RunView = v.InferOutput<typeof RunView>;

/** `steps` has only those that changed, each whole: replace them by key. All else is whole. */
export const RunUpdate = v.strictObject({
  ...RunView.entries,
  steps: about(v.array(Step), "Those that have changed, each whole."),
  removed: about(texts, "The keys of steps that a resume has dropped."),
});
export type RunUpdate = v.InferOutput<typeof RunUpdate>;

export const StepDetail = v.strictObject({
  step: Step,
  results: about(
    v.array(v.strictObject({ ...MinionResult.entries, phase: note("In a rollout: `dry run`, or a node's phase.") })),
    "One for each minion of each job that the step sent, failures first.",
  ),
  total: about(count, "How many results there are, with those beyond `limit`."),
  changes: v.optional(about(data, "Those of a step that works on the master, once it has ended.")),
});
export type StepDetail = v.InferOutput<typeof StepDetail>;

export const Orchestration = v.strictObject({ sls: v.string(), saltenv: v.string(), file: v.string() });
export type Orchestration = v.InferOutput<typeof Orchestration>;

export const PlanRequest = v.strictObject({
  sls: v.pipe(v.string(), v.minLength(1), v.description("The orchestration, or several with commas between.")),
  saltenv: v.optional(v.string()),
  pillarenv: v.optional(v.string()),
  pillar: v.optional(
    about(v.union([mapping, v.string()]), "Pillar data for the templates, or YAML text of it. No route gives it back."),
  ),
});
export type PlanRequest = v.InferInput<typeof PlanRequest>;

export const RunRequest = v.strictObject({
  ...PlanRequest.entries,
  test: v.optional(about(v.boolean(), "Only say what would change.")),
  lock: note("Wait for other runs that hold this lock, and hold it to the end."),
  idempotencyKey: v.optional(
    v.pipe(
      v.string(),
      v.minLength(1),
      v.maxLength(200),
      v.description("The same user, key and request give the same run again."),
    ),
  ),
});
export type RunRequest = v.InferInput<typeof RunRequest>;
