import { anyValue, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";

export const items = defineFunction({
  summary: "Give the labels that the master holds for this minion. With no master there are none.",
  effect: "reads",
  args: {},
  run: async (_, context) => new Map((await context.labels?.()) ?? []),
});

export const get = defineFunction({
  summary: "Give the value of one label.",
  effect: "reads",
  args: { key: text("The label's name."), default: optional(anyValue("What to give if there is no such label."), "") },
  run: async (args, context) => (await context.labels?.())?.get(args.key) ?? args.default,
});
