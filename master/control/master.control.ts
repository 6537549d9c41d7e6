import * as v from "valibot";
import { callSchema, dictSchema } from "../../shared/protocol/methods.ts";
import type { Incoming } from "../../shared/protocol/peer.ts";
import { defineControl } from "./method.ts";

const args = v.object({ call: callSchema, user: v.string(), jid: v.optional(v.string()) });

export const runner = defineControl({
  summary: "Run a runner. The progress is whatever it hands its caller.",
  args,
  run: ({ call, ...caller }, master, { signal, progress }: Incoming) =>
    master.runner(call, { ...caller, signal, progress }),
});

export const wheel = defineControl({
  summary: "Run a wheel function.",
  args,
  run: ({ call, ...caller }, master, { signal, progress }: Incoming) =>
    master.wheel(call, { ...caller, signal, progress }),
});

export const fire = defineControl({
  summary: "Fire an event as the master.",
  args: v.object({ tag: v.string(), data: dictSchema, user: v.optional(v.string()) }),
  run: ({ tag, data, user }, { bus }) => bus.fire(tag, data, undefined, user),
});
