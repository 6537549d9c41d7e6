import { defineFunction, integer, optional, text } from "saltern";
import { banner } from "../_utils/banner.ts";

export const render = defineFunction({
  summary: "Make this machine's message of the day.",
  args: { greeting: text("What it says."), width: optional(integer("How wide it is."), 40) },
  run: ({ greeting, width }, { config }) => banner(`${greeting}, ${config.id}`, width),
});
