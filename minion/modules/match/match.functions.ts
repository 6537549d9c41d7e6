// Targets, tried on this minion alone.
import { UserError } from "../../../shared/errors.ts";
import { anyValue, dict, flag, oneOf, optional, rest, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { matchesSelf } from "../../../shared/targeting/self.ts";
import { TARGET_TYPES } from "../../../shared/targeting/target.ts";
import { update } from "../../../shared/values/merge.ts";
import { asList, clone, type Dict, isDict, type Value } from "../../../shared/values/value.ts";

const tgt = anyValue("The target. A malformed one is logged, and does not match.");
const minion_id = optional(text("The id to try in place of this minion's."));
const tgt_type = optional(oneOf(TARGET_TYPES, "The type of the targets."), "compound");
const choiceArgs = {
  tgt_type,
  minion_id,
  merge: optional(dict("Laid over the value that is chosen.")),
  merge_lists: optional(flag("Join lists when merging."), false),
};

const byId = (type: string, what: string): FunctionDefinition =>
  defineFunction({
    summary: `Tell whether this minion matches ${what}.`,
    effect: "reads",
    args: { tgt, minion_id },
    run: (args, context) => matchesSelf(context, { type, expression: args.tgt }, { id: args.minion_id }),
  });

const byData = (type: string, what: string): FunctionDefinition =>
  defineFunction({
    summary: `Tell whether this minion's ${what}.`,
    effect: "reads",
    args: { tgt, delimiter: optional(text("Between the keys."), ":") },
    run: (args, context) => matchesSelf(context, { type, expression: args.tgt }, { delimiter: args.delimiter }),
  });

export const glob = byId("glob", "a glob");
export const list = byId("list", "a list of ids");
export const pcre = byId("pcre", "a regular expression");
export const compound = byId("compound", "a compound target");
export const grain = byData("grain", "grains match KEY:GLOB");
export const grain_pcre = byData("grain_pcre", "grains match KEY:REGEX");
export const pillar = byData("pillar", "pillar matches KEY:GLOB");
export const pillar_pcre = byData("pillar_pcre", "pillar matches KEY:REGEX");

export const label = defineFunction({
  summary: "Tell whether this minion's labels, which the master holds, match NAME:GLOB.",
  effect: "reads",
  args: { tgt },
  run: (args, context) => matchesSelf(context, { type: "label", expression: args.tgt }),
});

export const ipcidr = defineFunction({
  summary: "Tell whether this minion has an address, or one in a network.",
  effect: "reads",
  args: { tgt },
  run: (args, context) => matchesSelf(context, { type: "ipcidr", expression: args.tgt }),
});

interface Choice {
  readonly tgt_type: string;
  readonly minion_id?: string;
  readonly merge?: Dict;
  readonly merge_lists?: boolean;
}

const isMatch = async (context: Context, expression: Value, choice: Choice): Promise<boolean> =>
  typeof expression === "boolean"
    ? expression
    : matchesSelf(context, { type: choice.tgt_type, expression }, { id: choice.minion_id });

/** The value of the first target that matches. */
async function choose(context: Context, pairs: Iterable<[Value, Value]>, choice: Choice): Promise<Value | undefined> {
  for (const [target, value] of pairs) {
    if (!(await isMatch(context, target, choice))) continue;
    if (!choice.merge?.size) return value;
    if (value !== null && !isDict(value)) throw new UserError("'merge' needs the chosen value to be a mapping.");
    return update(clone(value ?? new Map()), choice.merge, { mergeLists: choice.merge_lists });
  }
  return undefined;
}

export const filter_by = defineFunction({
  summary: "Give the value of the first target in a mapping that this minion matches.",
  effect: "reads",
  args: {
    lookup: dict("Targets and their values."),
    ...choiceArgs,
    default: optional(anyValue("The key to use when no target matches."), "default"),
  },
  async run(args, context) {
    const chosen = await choose(context, args.lookup, args);
    return chosen === undefined ? args.lookup.get(args.default) : chosen;
  },
});

export const search_by = defineFunction({
  summary: "List the keys of a mapping whose targets this minion matches; None if there is none.",
  effect: "reads",
  args: { lookup: dict("Names, each with a list of targets."), tgt_type, minion_id },
  async run(args, context) {
    const found: Value[] = [];
    for (const [name, targets] of args.lookup) {
      for (const target of asList(targets)) if (await isMatch(context, target, args)) found.push(name);
    }
    return found.length ? found : null;
  },
});

export const ifelse = defineFunction({
  summary: "Give the value after the first target that matches, or else the last argument.",
  effect: "reads",
  args: { args: rest(anyValue("Target, value, target, value, ..., default.")), ...choiceArgs },
  async run({ args, ...choice }, context) {
    if (args.length % 2 === 0) throw new UserError("match.ifelse takes pairs of target and value, and then a default.");
    const pairs = args.flatMap((value, i): [Value, Value][] => (i % 2 ? [[args[i - 1] ?? null, value]] : []));
    const chosen = await choose(context, pairs, choice);
    return chosen === undefined ? args.at(-1) : chosen;
  },
});
