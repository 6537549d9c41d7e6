// The formats of `slsutil.serialize`, `slsutil.deserialize` and `file.serialize`.
import { UserError } from "../../errors.ts";
import {
  type ArgTable,
  anyValue,
  type Bound,
  either,
  flag,
  integer,
  listOf,
  optional,
  text,
} from "../../functions/args.ts";
import { bind } from "../../functions/bind.ts";
import { parseJson, toJson } from "../../values/json.ts";
import { didYouMean } from "../../values/nearest.ts";
import { pformat } from "../../values/pprint.ts";
import type { Dict, Value } from "../../values/value.ts";
import { dumpYaml, styleOf } from "../yaml/dump.ts";
import { loadYaml } from "../yaml/load.ts";
import { readIni, writeIni } from "./ini.ts";

interface Serializer<Table extends ArgTable = ArgTable, Written = string | Promise<string>> {
  readonly args: Table;
  write(value: Value, options: Bound<Table>): Written;
  read?(text: string, file: string): Value | Promise<Value>;
}

const serializer = <const Table extends ArgTable>(definition: Serializer<Table, string>): Serializer<Table, string> =>
  definition;

const yaml = serializer({
  args: {
    default_flow_style: optional(anyValue("True for flow style, False for block style, None for a mix."), null),
    sort_keys: optional(flag("Sort the keys."), true),
    allow_unicode: optional(flag("Write characters outside ASCII as they are."), false),
    width: optional(integer("The column after which lines are folded.")),
    indent: optional(integer("Blanks for each level.")),
    explicit_start: optional(flag("Start with `---`.")),
    explicit_end: optional(flag("Accepted as in Salt, which takes the closing `...` off again.")),
  },
  write: (value, options) =>
    dumpYaml(value, {
      style: styleOf(options.default_flow_style),
      sortKeys: options.sort_keys,
      allowUnicode: options.allow_unicode,
      width: options.width,
      indent: options.indent,
      explicitStart: options.explicit_start,
    }).slice(0, -1),
  read: (text, file) => loadYaml(text, { file, octal: true }),
});

export const json = serializer({
  args: {
    indent: optional(either(integer("Blanks for each level, or the text itself."), text())),
    sort_keys: optional(flag("Sort the keys."), false),
    ensure_ascii: optional(flag("Escape characters outside ASCII."), false),
    separators: optional(listOf(text("What goes between items, and what after a key."))),
  },
  write(value, { indent, sort_keys, ensure_ascii, separators }) {
    if (separators && separators.length !== 2)
      throw new UserError("'separators' must be two texts, such as [',', ': '].");
    return toJson(value, {
      indent,
      sortKeys: sort_keys,
      ascii: ensure_ascii,
      separators: separators as [string, string],
    });
  },
  read: parseJson,
});

const python = serializer({
  args: {
    indent: optional(integer("Blanks for each level."), 1),
    width: optional(integer("The longest line wanted."), 80),
    sort_dicts: optional(flag("Sort the keys."), true),
  },
  // The way through JSON leaves only plain data, with text for keys.
  write: (value, { indent, width, sort_dicts }) =>
    pformat(parseJson(toJson(value)), { indent, width, sort: sort_dicts }),
});

const SERIALIZERS = new Map<string, Serializer>([
  ["yaml", yaml],
  ["json", json],
  ["python", python],
  ["configparser", { args: {}, write: writeIni, read: readIni }],
  [
    "toml",
    {
      args: {},
      write: async (value) => (await import("./toml.ts")).writeToml(value),
      read: async (text, file) => (await import("./toml.ts")).readToml(text, file),
    },
  ],
]);

export const SERIALIZER_NAMES: readonly string[] = [...SERIALIZERS.keys()];

function find(name: string): Serializer {
  const found = SERIALIZERS.get(name);
  if (found) return found;
  const hint = didYouMean(name, SERIALIZER_NAMES) || ` There are ${SERIALIZER_NAMES.join(", ")}.`;
  throw new UserError(`The serializer '${name}' is not available.${hint}`);
}

/** Writes a value in a format. `options` have Python's names. YAML, JSON and Python get no final newline. */
export async function serialize(name: string, value: Value, options: Dict = new Map()): Promise<string> {
  const format = find(name);
  return format.write(value, bind(`The ${name} serializer`, format, [], options));
}

/** Reads a text in a format. No reader takes options: any that are given are refused by name. */
export async function deserialize(
  name: string,
  text: string,
  options: Dict = new Map(),
  file = `${name} text`,
): Promise<Value> {
  const format = find(name);
  if (!format.read) throw new UserError(`The serializer '${name}' can only write.`);
  bind(`The ${name} deserializer`, { args: {} }, [], options);
  return format.read(text, file);
}
