// Look-ups through the options, the grains, the pillar and the master's options, in that order.

import { optionsDict } from "../../../shared/config/options-dict.ts";
import { UserError } from "../../../shared/errors.ts";
import { anyValue, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { pillarOptions } from "../../../shared/pillar/pillar.options.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { merge as mergeDicts } from "../../../shared/values/merge.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, isDict, isList, toDict, type Value } from "../../../shared/values/value.ts";
import { resolveSdb } from "./sdb.ts";

const omit_opts = optional(flag("Skip the options."), false);
const omit_grains = optional(flag("Skip the grains."), false);
const omit_pillar = optional(flag("Skip the pillar."), false);
const omit_master = optional(flag("Skip the master's options, which `pillar_opts` puts in the pillar."), false);
const name = text("The top-level key.");
const fallback = optional(anyValue("What a missing key gives."), "");

const LAST_RESORT = toDict({
  "hosts.file": "/etc/hosts",
  "aliases.file": "/etc/aliases",
  "ca.cert_base_path": "/etc/pki",
});

type Omitted = Partial<Record<"omit_opts" | "omit_grains" | "omit_pillar" | "omit_master", boolean>>;

/** Most important first. The pillar is compiled only if the search gets that far. */
async function* layersOf(context: Context, omitted: Omitted): AsyncGenerator<Dict> {
  if (!omitted.omit_opts) yield optionsDict(context.config);
  if (!omitted.omit_grains) yield context.grains;
  if (!omitted.omit_pillar) yield await context.pillar.current();
  const master = omitted.omit_master ? undefined : (await context.pillar.current()).get("master");
  if (isDict(master)) yield master;
  yield LAST_RESORT;
}

async function leastImportantFirst(context: Context, omitted: Omitted): Promise<Dict[]> {
  const layers: Dict[] = [];
  for await (const layer of layersOf(context, omitted)) layers.unshift(layer);
  return layers;
}

async function first(context: Context, omitted: Omitted, steps: string[]): Promise<Value | undefined> {
  for await (const layer of layersOf(context, omitted)) {
    const found = lookup(layer, steps);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Merges only the top-level key that the path starts with. */
async function merged(
  context: Context,
  omitted: Omitted,
  steps: string[],
  strategy: string,
): Promise<Value | undefined> {
  const options = { strategy, mergeLists: pillarOptions.read(context.config).pillar_merge_lists };
  let all: Dict = new Map();
  for (const layer of await leastImportantFirst(context, omitted)) {
    all = mergeDicts(all, new Map([...layer].filter(([key]) => str(key) === steps[0])), options);
  }
  return lookup(all, steps);
}

export const get = defineFunction({
  summary: "Give a value from the options, the grains, the pillar or the master's options: the first that has it.",
  effect: "reads",
  args: {
    key: text("A key, or a path such as `app:port`."),
    default: fallback,
    delimiter: optional(text("Between the keys of a path."), ":"),
    merge: optional(text("Merge all the sources first: `overwrite`, or anything else for `recurse`.")),
    omit_opts,
    omit_pillar,
    omit_master,
    omit_grains,
  },
  async run(args, context) {
    const steps = args.key.split(args.delimiter);
    const strategy = args.merge === "overwrite" ? args.merge : "recurse";
    const found = await (args.merge === undefined
      ? first(context, args, steps)
      : merged(context, args, steps, strategy));
    if (found === undefined) return args.default;
    const isUri = typeof found === "string" && found.startsWith("sdb://");
    if (isUri && context.holdsClaims && found !== lookup(optionsDict(context.config), steps)) {
      throw new UserError(
        `'${args.key}' is an sdb URI that the minion may have chosen. In a pillar, give the URI to sdb.get, or set it in the master's options.`,
      );
    }
    return resolveSdb(context, found);
  },
});

const matching = (layers: readonly Dict[], isWanted: (key: string) => boolean): Dict =>
  new Map(layers.flatMap((layer) => [...layer].filter(([key]) => isWanted(str(key)))));

export const option = defineFunction({
  summary: "Like `config.get`, for a top-level key.",
  effect: "reads",
  args: {
    value: name,
    default: optional(anyValue("What a missing key gives. Default: empty text, or an empty mapping.")),
    omit_opts,
    omit_grains,
    omit_pillar,
    omit_master,
    omit_all: optional(flag("Skip all four."), false),
    wildcard: optional(flag("Take the key as a glob, and give a mapping of all that match."), false),
  },
  async run(args, context) {
    const omitted = args.omit_all ? { omit_opts: true, omit_grains: true, omit_pillar: true, omit_master: true } : args;
    if (args.wildcard) {
      const all = matching(await leastImportantFirst(context, omitted), (key) => fnmatch(key, args.value));
      return all.size ? all : (args.default ?? all);
    }
    const found = await first(context, omitted, [args.value]);
    return found === undefined ? (args.default ?? "") : found;
  },
});

function joined(kept: Value, next: Value): Value {
  if (isDict(kept) && isDict(next)) return new Map([...next, ...kept]);
  return isList(kept) && isList(next) ? [...kept, ...next] : (kept ?? next);
}

export const merge = defineFunction({
  summary: "Join the lists or mappings that the options, the master's options and the pillar have for a key.",
  effect: "reads",
  args: { value: name, default: fallback, omit_opts, omit_master, omit_pillar },
  async run(args, context) {
    const pillar = await context.pillar.current();
    const layers = [
      !args.omit_opts && optionsDict(context.config),
      !args.omit_master && pillar.get("master"),
      !args.omit_pillar && pillar,
    ];
    const values = layers.filter(isDict).map((layer) => layer.get(args.value) ?? null);
    return values.reduce(joined, null) ?? LAST_RESORT.get(args.value) ?? args.default;
  },
});

export const dot_vals = defineFunction({
  summary: "Give the options whose names start with a word and a dot.",
  effect: "reads",
  args: { value: text("The word, such as `mysql`.") },
  async run({ value }, context) {
    const layers = [(await context.pillar.current()).get("master"), optionsDict(context.config)];
    return matching(layers.filter(isDict), (key) => key.startsWith(`${value}.`));
  },
});

export const items = defineFunction({
  summary: "Give all options.",
  effect: "reads",
  args: {},
  run: (_, { config }) => optionsDict(config),
});

export const backup_mode = defineFunction({
  summary: "Give the way in which replaced files are backed up.",
  effect: "reads",
  args: { backup: optional(text("Given back if not empty."), "") },
  run: async ({ backup }, context) => backup || ((await first(context, {}, ["backup_mode"])) ?? ""),
});

export const manage_mode = defineFunction({
  summary: "Give a file mode as four octal digits.",
  effect: "reads",
  args: { mode: optional(text("Such as 644.")) },
  run: ({ mode }) => mode?.replace(/^["']?(0o)?0*|["']$/g, "").padStart(4, "0"),
});

export const valid_fileproto = defineFunction({
  summary: "Tell whether a URL is of a kind that files can be fetched from.",
  effect: "reads",
  args: { uri: text("The URL.") },
  run: ({ uri }) => /^(salt|file|https?):\/\//.test(uri),
});
