import * as v from "valibot";
import { UserError } from "../../shared/errors.ts";
import { callSchema } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { defineControl } from "../control/method.ts";
import { type Page, runsOf } from "./runs.ts";

const [id, user] = [v.string(), v.string()];

export const start = defineControl({
  summary: "Start a run, and give its id once it is stored.",
  args: v.object({ call: callSchema, user, id: v.optional(id) }),
  async run({ call, user, id }, master) {
    if (id !== undefined && (await master.jobs.find(id))) throw new UserError(`There is a job ${id} already.`);
    const chosen = id ?? master.jobs.newJid();
    await runsOf(master).start({ id: chosen, call, user });
    return chosen;
  },
});

export const list = defineControl({
  summary: "Every live run and the latest of all, oldest first.",
  args: v.object({ limit: v.number() }),
  run: ({ limit }, master) => runsOf(master).list(limit),
});

export const show = defineControl({
  summary: "A run, its news, and its outcome if it has ended.",
  args: v.object({ id }),
  run: ({ id }, master) => runsOf(master).page(id),
});

export const follow = defineControl({
  summary: "Follow a run to its end. The progress is its news after a cursor, in pages.",
  args: v.object({ id, after: v.number() }),
  async run({ id, after }, master, { signal, progress }: Incoming<Page>) {
    for await (const page of runsOf(master).follow(id, after, signal)) await progress(page);
  },
});

export const cancel = defineControl({
  summary: "Make a run start nothing new, or with `force` end what it is running too.",
  args: v.object({ id, user, force: v.boolean() }),
  run: ({ id, user, force }, master) => runsOf(master).cancel(id, force ? "by force" : "gently", user),
});

export const resume = defineControl({
  summary: "Try a failed or cancelled run again from where it failed.",
  args: v.object({ id, user }),
  run: ({ id, user }, master) => runsOf(master).resume(id, user),
});
