import { anyValue, flag, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { resolveSdb } from "./sdb.ts";

export const get = defineFunction({
  summary: "Give the value behind an `sdb://PROFILE/KEY` URI.",
  notes: "The drivers are `env` and `yaml`.",
  effect: "reads",
  args: {
    uri: anyValue("The URI. Anything else is given back as it is."),
    strict: optional(flag("Fail if it is no URI, or its profile does not exist."), false),
  },
  run: ({ uri, strict }, context) => resolveSdb(context, uri, strict),
});
