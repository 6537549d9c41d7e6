import { OptionGroup } from "../config/config.ts";
import { dict, optional } from "../functions/args.ts";

export const targetingOptions = new OptionGroup("Targeting", ["master", "minion"], {
  nodegroups: optional(dict("Named targets: each a compound expression, or a list of minion ids."), new Map()),
});
