import { anyValue, keywords, number, optional, rest } from "../../shared/functions/args.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { defineRunner } from "../services.ts";
import { maskedOptions } from "./masked-options.ts";

export const arg = defineRunner({
  summary: "Give back its arguments, as the master read them.",
  effect: "reads",
  args: { args: rest(anyValue("Any.")), kwargs: keywords("Any.") },
  run: ({ args, kwargs }) => ({ args, kwargs }),
});

export { arg as raw_arg };

export const sleep = defineRunner({
  summary: "Wait, and give True if the wait was not cut short.",
  effect: "reads",
  args: { s_time: optional(number("Seconds."), 10) },
  async run({ s_time }, { signal, stopping }) {
    const stop = AbortSignal.any([signal, stopping]);
    await sleepUntil(Date.now() + s_time * 1000, stop);
    return !stop.aborted;
  },
});

export const get_opts = defineRunner({
  summary: "Give the master's options, with secrets masked.",
  effect: "reads",
  args: {},
  run: (_, { config }) => maskedOptions(config),
});
