import { UserError } from "../../../shared/errors.ts";
import { anyValue, type Bound, dict, flag, optional, rest, secret, text } from "../../../shared/functions/args.ts";
import type { Context, PillarRequest } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { pillarOptions } from "../../../shared/pillar/pillar.options.ts";
import { update } from "../../../shared/values/merge.ts";
import { lookup, lookupOr } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { clone, type Dict, equal, isDict, isList, typeName, type Value } from "../../../shared/values/value.ts";
import { filterArgs, filterBy, lookupTable } from "../grains/filter-by.ts";

const key = text("A key, or a path such as `db:user`.");
const delimiter = optional(text("Between the keys of a path."), ":");
const environments = {
  pillarenv: optional(text("Compile this pillar environment, and look there.")),
  saltenv: optional(text("Stands for `pillarenv` under the option `pillarenv_from_saltenv`.")),
};
const compileArgs = {
  keys: rest(text("Give only these, as `pillar.item` does.")),
  pillar: optional(secret(dict("Data to lay over the pillar."))),
  pillar_enc: optional(text("The renderer that decrypts `pillar`.")),
  ...environments,
};

/** Leaves out what was not given, so that it does not undo a state run's own request. */
const requestOf = ({ saltenv, pillarenv, override }: PillarRequest): PillarRequest => ({
  ...(saltenv ? { saltenv } : {}),
  ...(pillarenv ? { pillarenv } : {}),
  ...(override ? { override } : {}),
});

const pillarOf = (context: Context, args: Bound<typeof environments>): Promise<Dict> =>
  args.pillarenv || args.saltenv ? context.pillar.compile(requestOf(args)) : context.pillar.current();

const picked = (pillar: Dict, paths: readonly string[], fallback: Value = "", between = ":"): Dict =>
  new Map(paths.map((path) => [path, lookupOr(pillar, path, fallback, between)]));

async function compiled(context: Context, args: Bound<typeof compileArgs>): Promise<Dict> {
  const override = args.pillar_enc
    ? await (await import("../../../shared/pillar/decrypt.ts")).decryptOverride(context, args.pillar, args.pillar_enc)
    : args.pillar;
  if (args.keys.length && !override) return picked(await pillarOf(context, args), args.keys);
  const pillar = await context.pillar.compile(requestOf({ ...args, override }));
  return args.keys.length ? picked(pillar, args.keys) : pillar;
}

function mergedOver(fallback: Value, found: Value, mergeLists: boolean): Value {
  if (isDict(fallback) && isDict(found)) return update(clone(fallback), clone(found), { mergeLists });
  if (!isList(fallback) || !isList(found)) return found;
  return [...fallback, ...found.filter((item) => !fallback.some((known) => equal(known, item)))];
}

const missing = (path: Value): UserError => new UserError(`The pillar has no key '${str(path)}'.`);

export const get = defineFunction({
  summary: "Give a value from the pillar in force.",
  effect: "reads",
  args: {
    key: anyValue(key.doc),
    default: optional(anyValue("What a missing key gives. Default: empty text.")),
    merge: optional(flag("Lay the value over `default`, if both are mappings or both are lists."), false),
    merge_nested_lists: optional(flag("Join lists within them. Default: the option `pillar_merge_lists`.")),
    delimiter,
    ...environments,
  },
  async run(args, context) {
    const options = pillarOptions.read(context.config);
    const found = lookup(await pillarOf(context, args), args.key, args.delimiter);
    if (found === undefined) {
      if (args.default === undefined && options.pillar_raise_on_missing) throw missing(args.key);
      return args.default === undefined ? "" : args.default;
    }
    if (!args.merge) return found;
    return mergedOver(args.default ?? null, found, args.merge_nested_lists ?? options.pillar_merge_lists);
  },
});

export const fetch = get;

export const item = defineFunction({
  summary: "Give some values from the pillar in force.",
  effect: "reads",
  args: { keys: rest(key), default: optional(anyValue("What a missing key gives."), ""), delimiter, ...environments },
  run: async (args, context) => picked(await pillarOf(context, args), args.keys, args.default, args.delimiter),
});

export const items = defineFunction({
  summary: "Compile the pillar anew and give it. The one in force stays as it is.",
  effect: "reads",
  args: compileArgs,
  run: (args, context) => compiled(context, args),
});

export const data = items;

export const ls = defineFunction({
  summary: "List the top-level keys of the pillar.",
  effect: "reads",
  args: compileArgs,
  run: async (args, context) => [...(await compiled(context, args)).keys()],
});

function typesOf(value: Value): Value {
  if (isDict(value)) return new Map([...value].map(([name, inner]) => [name, typesOf(inner)]));
  return isList(value) ? value.map(typesOf) : `<${typeName(value)}>`;
}

export const obfuscate = defineFunction({
  summary: "Give the pillar with each value replaced by the name of its type.",
  effect: "reads",
  args: compileArgs,
  run: async (args, context) => typesOf(await compiled(context, args)),
});

export const raw = defineFunction({
  summary: "Give the pillar in force, or one top-level key of it.",
  effect: "reads",
  args: { key: optional(text("A top-level key.")) },
  async run(args, context) {
    const pillar = await context.pillar.current();
    return args.key ? lookupOr(pillar, [args.key], new Map()) : pillar;
  },
});

export const keys = defineFunction({
  summary: "List the keys of a mapping in the pillar.",
  effect: "reads",
  args: { key, delimiter },
  async run(args, context) {
    const found = lookup(await context.pillar.current(), args.key, args.delimiter);
    if (found === undefined) throw missing(args.key);
    if (!isDict(found)) throw new UserError(`The pillar key '${args.key}' holds a ${typeName(found)}, not a mapping.`);
    return [...found.keys()];
  },
});

export const filter_by = defineFunction({
  summary: "Choose a value from a table by a value of the pillar.",
  effect: "reads",
  args: { lookup_dict: lookupTable, pillar: text("The pillar key to match."), ...filterArgs },
  run: async (args, context) => filterBy(args.lookup_dict, lookup(await context.pillar.current(), args.pillar), args),
});

export const file_exists = defineFunction({
  summary: "Tell whether a file is in this machine's `pillar_roots`. It is meant for pillar templates.",
  effect: "reads",
  args: { path: text("Relative to the roots."), saltenv: optional(text("Default: any environment.")) },
  async run({ path, saltenv }, { config }) {
    const files = (await import("../../../shared/pillar/roots.ts")).pillarRootsClient(config);
    for (const name of saltenv ? [saltenv] : await files.environments()) if (await files.cache(path, name)) return true;
    return false;
  },
});
