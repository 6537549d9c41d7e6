import * as v from "valibot";
import type { Reply } from "../../shared/functions/fleet.ts";
import { callSchema, dictSchema, listSchema, targetSchema, valueSchema } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { defineControl } from "./method.ts";

const request = v.object({
  call: callSchema,
  target: targetSchema,
  minions: v.optional(listSchema(v.string())),
  user: v.string(),
  jid: v.optional(v.string()),
  timeoutSeconds: v.optional(v.number()),
  patient: v.optional(v.boolean()),
  extra: v.optional(dictSchema),
});

export interface Published {
  readonly jid: string;
  readonly minions: readonly string[];
}

export const resolve = defineControl({
  summary: "The accepted minions that a target names, sorted.",
  args: targetSchema,
  run: (target, { minions }) => minions.resolve(target),
});

export const publish = defineControl({
  summary: "Start a job, and do not wait for it.",
  args: request,
  async run(params, { jobs }): Promise<Published> {
    const { jid, minions } = await jobs.publish(params);
    return { jid, minions };
  },
});

type News = { published: Published } | { reply: Reply };

const GATHER_MS = 20;

/** Holds news for a moment, so that a short job wakes its asker once. */
function gatherer(progress: (news: News[]) => unknown): { tell(news: News): void; flush(): void } {
  const held: News[] = [];
  let timer: NodeJS.Timeout | undefined;
  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (held.length) progress(held.splice(0));
  }
  function tell(news: News): void {
    held.push(news);
    timer ??= setTimeout(flush, GATHER_MS);
  }
  return { tell, flush };
}

export const run = defineControl({
  summary: "Run a job to its end. The progress is the job, and then the replies as they come, in lists.",
  args: request,
  async run(params, { jobs }, { progress }: Incoming<News[]>): Promise<Published> {
    const job = await jobs.publish(params);
    const published = { jid: job.jid, minions: job.minions };
    const { tell, flush } = gatherer(progress);
    tell({ published });
    await job.wait((reply) => tell({ reply })).finally(flush);
    return published;
  },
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
    job: v.object({ ...request.entries, jid: v.string() }),
    news: v.union([v.object({ minions: listSchema(v.string()) }), v.object({ reply })]),
  }),
  run: ({ job, news }, { jobs }) => jobs.note(job, news),
});

export const cancel = defineControl({
  summary: "Stop a job from starting anything new, or kill it.",
  args: v.object({ jid: v.string(), force: v.optional(v.boolean()) }),
  run: ({ jid, force }, { jobs }) => jobs.cancel(jid, { force }),
});
