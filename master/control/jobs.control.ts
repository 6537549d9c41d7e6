import * as v from "valibot";
import { listSchema, targetSchema, valueSchema } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { type JobNews, type Published, reportToEnd, requestSchema } from "../jobs/report.ts";
import { defineControl } from "./method.ts";

export const resolve = defineControl({
  summary: "The accepted minions that a target names, sorted.",
  args: targetSchema,
  run: (target, { minions }) => minions.resolve(target),
});

export const publish = defineControl({
  summary: "Start a job, and do not wait for it.",
  args: requestSchema,
  async run(params, { jobs }): Promise<Published> {
    const { jid, minions } = await jobs.publish(params);
    return { jid, minions };
  },
});

export const run = defineControl({
  summary: "Run a job to its end. The progress is the job, and then the replies as they come, in lists.",
  args: requestSchema,
  run: async (params, { jobs }, { progress }: Incoming<JobNews[]>) => reportToEnd(await jobs.publish(params), progress),
});

const reply = v.object({
  minion: v.string(),
  jid: v.string(),
  status: v.picklist(["succeeded", "failed", "unreachable", "timed out", "lost"]),
  value: valueSchema,
  retcode: v.number(),
  output: v.optional(v.string()),
});

export const note = defineControl({
  summary: "List a job that the asker carries over SSH, or one of its replies.",
  args: v.object({
    job: v.object({ ...requestSchema.entries, jid: v.string() }),
    news: v.union([v.object({ minions: listSchema(v.string()) }), v.object({ reply })]),
  }),
  run: ({ job, news }, { jobs }) => jobs.note(job, news),
});

export const cancel = defineControl({
  summary: "Stop a job from starting anything new, or kill it.",
  args: v.object({ jid: v.string(), force: v.optional(v.boolean()) }),
  run: ({ jid, force }, { jobs }) => jobs.cancel(jid, { force }),
});
