import { optionsDict } from "../../shared/config/options-dict.ts";
import { anyValue, optional, text } from "../../shared/functions/args.ts";
import { lookup } from "../../shared/values/path.ts";
import { defineRunner } from "../services.ts";

export const get = defineRunner({
  summary: "Give one of the master's options.",
  effect: "reads",
  args: {
    key: text("Its name, or a path into it such as `file_roots:base`."),
    default: optional(anyValue("What to give if there is none."), ""),
    delimiter: optional(text("What parts the levels of `key`."), ":"),
  },
  run({ key, default: fallback, delimiter }, { config }) {
    const found = lookup(optionsDict(config), key, delimiter);
    return found === undefined ? fallback : found;
  },
});
