// A job for an asker in another process, who hears of it as it goes.
import * as v from "valibot";
import type { Reply } from "../../shared/functions/fleet.ts";
import { callSchema, dictSchema, listSchema, targetSchema } from "../../shared/protocol/methods.ts";
import type { PublishedJob } from "./jobs.ts";

export const requestSchema = v.object({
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

export type JobNews = { published: Published } | { reply: Reply };

const GATHER_MS = 20;

/** Holds news for a moment, so that a short job wakes its asker once. */
function gatherer(progress: (news: JobNews[]) => unknown): { tell(news: JobNews): void; flush(): void } {
  const held: JobNews[] = [];
  let timer: NodeJS.Timeout | undefined;
  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (held.length) progress(held.splice(0));
  }
  function tell(news: JobNews): void {
    held.push(news);
    timer ??= setTimeout(flush, GATHER_MS);
  }
  return { tell, flush };
}

/** The progress is the job, and then the replies as they come, in lists. */
export async function reportToEnd(job: PublishedJob, progress: (news: JobNews[]) => unknown): Promise<Published> {
  const published = { jid: job.jid, minions: job.minions };
  const { tell, flush } = gatherer(progress);
  tell({ published });
  await job.wait((reply) => tell({ reply })).finally(flush);
  return published;
}
