import fs from "node:fs";
import { anyValue, dict, flag, listOf, oneOf, optional, secret, text } from "../../../shared/functions/args.ts";
import { defineState, failed, unchanged } from "../../../shared/functions/state.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { deserialize, serialize as write } from "../../../shared/render/serializers/table.ts";
import { merge } from "../../../shared/values/merge.ts";
import { lookup } from "../../../shared/values/path.ts";
import { type Dict, equal, isDict, toDict } from "../../../shared/values/value.ts";
import { encode } from "./content.ts";
import { absolutePath, statOf } from "./paths.ts";
import { placeArguments, planFile } from "./place.ts";

function usualOptions(format: string, asciiOnly: boolean): Dict {
  if (format === "yaml") return toDict({ default_flow_style: false, allow_unicode: !asciiOnly });
  return toDict(format === "json" ? { indent: 2, separators: [",", ": "], sort_keys: true } : {});
}

const joined = (parts: Dict[]): Dict => new Map(parts.flatMap((part) => [...part]));

/** The keys that differ, each with its old and new value. */
function changedKeys(before: Dict, after: Dict): Dict {
  const changed: Dict = new Map();
  for (const [key, value] of after) {
    const old = before.has(key) ? (before.get(key) ?? null) : "<_null_>";
    if (isDict(old) && isDict(value) && !equal(old, value)) changed.set(key, changedKeys(old, value));
    else if (!equal(old, value)) changed.set(key, toDict({ old, new: value }));
  }
  return changed;
}

export const serialize = defineState({
  summary: "Keep data in a file, as YAML, JSON, TOML, INI or Python.",
  args: {
    name: absolutePath("The file."),
    dataset: optional(secret(anyValue("The data.")), null),
    dataset_pillar: optional(text("The path of the data in the pillar.")),
    serializer: optional(text("yaml, json, toml, configparser or python."), "yaml"),
    serializer_opts: optional(listOf(dict(), "Options of the serializer, such as `indent`."), []),
    deserializer_opts: optional(listOf(dict(), "Options for reading the old file."), []),
    merge_if_exists: optional(flag("Lay the data over what the file holds."), false),
    create: optional(flag("Make the file if it is not there."), true),
    encoding: optional(text("The encoding. Default UTF-8.")),
    encoding_errors: optional(
      oneOf(["strict", "ignore", "replace"], "What to do with a character that it lacks."),
      "strict",
    ),
    ...placeArguments,
  },
  aliases: { formatter: "serializer", show_diff: "show_changes" },
  async plan(args, context) {
    const { name, dataset_pillar } = args;
    const exists = statOf(name)?.isFile() === true;
    if (!args.create && !exists) return unchanged(`File ${name} is not there, and create is False`);
    if ((args.dataset === null) === (dataset_pillar === undefined))
      return failed("Give one of dataset and dataset_pillar.");
    const given = dataset_pillar ? lookup(await context.pillar.current(), dataset_pillar) : args.dataset;
    if (given === undefined) return failed(`There is no '${dataset_pillar}' in the pillar.`);

    const format = args.serializer.toLowerCase();
    const oldText = args.merge_if_exists && exists ? decodeText(fs.readFileSync(name), name) : "";
    const old = oldText.trim() ? await deserialize(format, oldText, joined(args.deserializer_opts), name) : null;
    if (old !== null && !(isDict(old) && isDict(given)))
      return failed(`merge_if_exists needs a mapping, both in ${name} and as the data.`);
    const data = isDict(old) && isDict(given) ? merge(old, given) : given;
    if (old !== null && equal(old, data)) return planFile(name, undefined, args, context);

    const written = await write(format, data, joined([usualOptions(format, !args.encoding), ...args.serializer_opts]));
    const plan = await planFile(name, encode(`${written}\n`, args.encoding, args.encoding_errors), args, context);
    if (plan.kind !== "change" || !isDict(old) || !isDict(data) || !args.show_changes) return plan;
    const changes = new Map([...toDict(plan.changes as Dict), ["diff", changedKeys(old, data)]]);
    return { ...plan, changes, apply: async (applying) => ({ ...(await plan.apply(applying)), changes }) };
  },
});
