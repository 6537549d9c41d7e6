import * as v from "valibot";
import { about, Call, count, data, MinionResult, note, Target, texts, time } from "./common.ts";

export const Job = v.strictObject({
  jid: v.string(),
  call: about(Call, "A runner's function is `runner.NAME`, and a wheel's `wheel.NAME`."),
  target: Target,
  user: v.string(),
  started: time,
  counts: about(
    v.strictObject({ total: count, running: count, succeeded: count, failed: count }),
    "Of the minions that you may see. Silence counts as `failed`.",
  ),
  isRun: about(v.boolean(), "Whether `jid` is the id of a run too."),
});
export type Job = v.InferOutput<typeof Job>;

export const JobDetail = v.strictObject({
  job: Job,
  results: about(v.array(MinionResult), "Failures first. A run has none: see its steps."),
  total: about(count, "How many results there are, with those beyond `limit`."),
});
export type JobDetail = v.InferOutput<typeof JobDetail>;

export const BusEvent = v.strictObject({
  sequence: count,
  time,
  tag: v.string(),
  sender: note("The minion that fired it. The master's own have none."),
  data,
});
export type BusEvent = v.InferOutput<typeof BusEvent>;

export const ReactionStatus = v.picklist(["waiting", "running", "succeeded", "empty", "failed", "lost", "braked"]);

export const Reaction = v.strictObject({
  id: v.string(),
  tag: v.string(),
  sender: v.optional(v.string()),
  source: about(v.string(), "The reactor file."),
  status: ReactionStatus,
  started: time,
  ended: v.optional(time),
});
export type Reaction = v.InferOutput<typeof Reaction>;

export const ReactionDetail = v.strictObject({
  reaction: Reaction,
  event: BusEvent,
  errors: texts,
  warnings: texts,
  actions: v.array(
    v.strictObject({
      id: v.string(),
      kind: v.picklist(["local", "runner", "wheel", "caller"]),
      call: Call,
      target: v.optional(Target),
      jid: v.string(),
      isRun: v.boolean(),
      status: ReactionStatus,
      comment: v.optional(v.string()),
    }),
  ),
});
export type ReactionDetail = v.InferOutput<typeof ReactionDetail>;
