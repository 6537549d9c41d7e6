import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { parseSaltUrl } from "../../../shared/files/url.ts";
import { anyValue, dict, flag, keywords, listOf, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { type RenderRequest, renderSls } from "../../../shared/render/pipeline.ts";
import { update as layOver, MERGE_STRATEGIES, merge as mergeDicts } from "../../../shared/values/merge.ts";
import { type Dict, markAllOrdered, truthy } from "../../../shared/values/value.ts";

const merge_lists = optional(flag("Join lists where otherwise the later one would replace the earlier."), false);
const mergeArgs = {
  strategy: optional(oneOf(MERGE_STRATEGIES, "How they are merged."), "smart"),
  renderer: optional(text("With `yamlex`, `smart` means `aggregate`."), "yaml"),
  merge_lists,
};

function mergeAll(all: readonly Dict[], args: { strategy: string; renderer: string; merge_lists: boolean }): Dict {
  const strategy = args.strategy === "smart" && args.renderer.includes("yamlex") ? "aggregate" : args.strategy;
  const [first = new Map(), ...later] = all;
  return later.reduce((base, over) => mergeDicts(base, over, { strategy, mergeLists: args.merge_lists }), first);
}

export const update = defineFunction({
  summary: "Lay one mapping over another, in place.",
  effect: "reads",
  args: {
    dest: dict("The mapping that is changed."),
    upd: dict("The mapping that wins."),
    recursive_update: optional(flag("Merge at every depth."), true),
    merge_lists,
  },
  run: (args) => layOver(args.dest, args.upd, { recursive: args.recursive_update, mergeLists: args.merge_lists }),
});

export const merge = defineFunction({
  summary: "Merge two mappings into a new one.",
  effect: "reads",
  args: { obj_a: dict("The mapping below."), obj_b: dict("The mapping that wins."), ...mergeArgs },
  run: (args) => mergeAll([args.obj_a, args.obj_b], args),
});

export const merge_all = defineFunction({
  summary: "Merge a list of mappings into a new one.",
  effect: "reads",
  args: { lst: listOf(dict(), "The mappings. Later ones win."), ...mergeArgs },
  run: (args) => mergeAll([new Map(), ...args.lst], args),
});

async function fileRequest(context: Context, url: string, saltenv: string): Promise<RenderRequest> {
  const { requireSource } = await import("../../../shared/files/source.ts");
  const [file, served] = [await requireSource(context, url, { saltenv }), parseSaltUrl(url)];
  return { source: fs.readFileSync(file), path: served?.path ?? file, saltenv: served?.saltenv ?? saltenv };
}

export const renderer = defineFunction({
  summary: "Render a file or a text as an SLS file is rendered, and give the result.",
  args: {
    path: optional(text("A `salt://` URL, an absolute path or a web address.")),
    string: optional(text("The text, if there is no `path`.")),
    default_renderer: optional(text("The renderers, unless a `#!` line names others."), "jinja|yaml"),
    saltenv: optional(text("The environment of `path` and of imports.")),
    sls: optional(text("The template's `sls`.")),
    variables: keywords("More variables for the template."),
  },
  async run({ path, string, default_renderer, saltenv, sls, variables }, context) {
    if (!path && !string) throw new UserError("slsutil.renderer needs a 'path' or a 'string'.");
    const request = path
      ? await fileRequest(context, path, saltenv ?? context.saltenv)
      : { source: string ?? "", path: "<string>", saltenv };
    return markAllOrdered((await renderSls(context, { ...request, sls, variables, renderer: default_renderer })).data);
  },
});

const serializers = () => import("../../../shared/render/serializers/table.ts");
const serializer = text("The format, such as `yaml` or `json`.");
const options = keywords("The format's own options.");

export const serialize = defineFunction({
  summary: "Write a value in a format.",
  effect: "reads",
  args: { serializer, obj: anyValue("The value."), options },
  run: async (args) => (await serializers()).serialize(args.serializer, args.obj, args.options),
});

export const deserialize = defineFunction({
  summary: "Read a text in a format.",
  effect: "reads",
  args: { serializer, stream_or_string: text("The text."), options },
  run: async (args) => (await serializers()).deserialize(args.serializer, args.stream_or_string, args.options),
});

export const boolstr = defineFunction({
  summary: "Give one of two words for the truth of a value.",
  effect: "reads",
  args: {
    value: anyValue("The value."),
    true: optional(anyValue("For a true one."), "true"),
    false: optional(anyValue("For a false one."), "false"),
  },
  run: (args) => (truthy(args.value) ? args.true : args.false),
});
