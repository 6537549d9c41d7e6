import { defineAsk } from "../services.ts";
import { treeOptions } from "./tree-options.ts";

export const options = defineAsk({
  summary: "The master's options that a minion's state runs follow, as far as they are set.",
  effect: "reads",
  args: {},
  run: (_args, { config }) => treeOptions(config),
});
