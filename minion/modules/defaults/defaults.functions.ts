import { UserError } from "../../../shared/errors.ts";
import { anyValue, dict, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { decodeText } from "../../../shared/host/text.ts";
import { loadYaml } from "../../../shared/render/yaml/load.ts";
import { parseJson } from "../../../shared/values/json.ts";
import { update as layOver } from "../../../shared/values/merge.ts";
import { lookupOr } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { clone, type Dict, isDict, typeName, type Value } from "../../../shared/values/value.ts";

const in_place = optional(flag("Change `dest` itself."), true);
const convert_none = optional(flag("Take None as an empty mapping."), true);

function mapping(value: Value | undefined, name: string, convertNone: boolean): Dict {
  if (isDict(value)) return value;
  if ((value ?? null) === null && convertNone) return new Map();
  throw new UserError(`'${name}' must be a mapping, not ${typeName(value ?? null)}.`);
}

const destination = (args: { dest?: Dict; in_place: boolean; convert_none: boolean }): Dict =>
  args.in_place ? mapping(args.dest, "dest", false) : clone(mapping(args.dest, "dest", args.convert_none));

async function defaultsOf({ files, saltenv }: Context, formula: string): Promise<Value> {
  for (const file of [`${formula}/defaults.yaml`, `${formula}/defaults.json`]) {
    const bytes = await files.read(file, saltenv);
    if (!bytes) continue;
    const source = decodeText(bytes, file);
    return (file.endsWith(".json") ? parseJson(source, file) : loadYaml(source, { file })) ?? new Map();
  }
  return null;
}

export const get = defineFunction({
  summary: "Give a value from a formula's `defaults.yaml` or `defaults.json`.",
  effect: "reads",
  args: {
    key: text("The formula's folder and a path, such as `nginx:server:port`."),
    default: optional(anyValue("What a missing key gives."), ""),
  },
  async run(args, context) {
    const [formula = "", ...steps] = args.key.split(":");
    return lookupOr(await defaultsOf(context, formula), steps, args.default);
  },
});

export const merge = defineFunction({
  summary: "Lay one mapping over another, at every depth.",
  effect: "reads",
  args: {
    dest: optional(dict("The mapping below.")),
    src: optional(dict("The mapping that wins.")),
    merge_lists: optional(flag("Join lists."), false),
    in_place,
    convert_none,
  },
  run: (args) =>
    layOver(destination(args), mapping(args.src, "src", args.convert_none), { mergeLists: args.merge_lists }),
});

export const update = defineFunction({
  summary: "Lay each value of a mapping over the same defaults.",
  effect: "reads",
  args: {
    dest: optional(dict("Names, each with a mapping.")),
    defaults: optional(dict("What each of them starts from.")),
    merge_lists: optional(flag("Join lists."), true),
    in_place,
    convert_none,
  },
  run(args) {
    const [nodes, defaults] = [destination(args), mapping(args.defaults, "defaults", args.convert_none)];
    for (const [name, own] of nodes) {
      const over = mapping(own, str(name), args.convert_none);
      nodes.set(name, layOver(clone(defaults), over, { mergeLists: args.merge_lists }));
    }
    return nodes;
  },
});

export const deepcopy = defineFunction({
  summary: "Give a copy of a value that shares nothing with it.",
  effect: "reads",
  args: { source: anyValue("The value.") },
  run: ({ source }) => clone(source),
});
