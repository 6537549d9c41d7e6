import { defineRunner } from "../services.ts";
import { maskedOptions } from "./masked-options.ts";

export const values = defineRunner({
  summary: "Give the master's options, with secrets masked.",
  effect: "reads",
  args: {},
  run: (_, { config, showsOption }) => maskedOptions(config, showsOption),
});
