import { anyValue, dict, flag, optional, rest, text } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { lookup, lookupOr } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data, Dict, Value } from "../../../shared/values/value.ts";
import { appending, type Edit, removing, type SetOptions, setting } from "./edits.ts";
import { filterArgs, filterBy, lookupTable } from "./filter-by.ts";
import { editGrains } from "./store.ts";

const key = text("The grain, or a path into one such as `site:rack`.");
const delimiter = optional(text("Between the keys of a path."), ":");
const fallback = optional(anyValue("What a missing grain gives."), "");
const sanitize = optional(flag("Hide host names and the end of the serial number."), false);
const force = optional(flag("Allow a mapping or a list to be replaced, or to replace a plain value."), false);
const destructive = optional(flag("Remove a grain whose new value is None."), false);
const refresh_pillar = optional(flag("Compile the pillar anew afterwards."), true);

const STAND_INS = new Map<Value, string>([
  ["domain", "DOMAINNAME"],
  ["fqdn", "MINION.DOMAINNAME"],
  ["id", "MINION.DOMAINNAME"],
  ["host", "MINION"],
  ["localhost", "MINION"],
  ["nodename", "MINION"],
]);

const masked = (serial: string): string => serial.slice(0, Math.floor(serial.length * 0.75)).padEnd(serial.length, "X");

const sanitized = (grains: Dict): Dict =>
  new Map(
    [...grains].map(([name, value]) => [
      name,
      name === "serialnumber" ? masked(str(value)) : (STAND_INS.get(name) ?? value),
    ]),
  );

export const get = defineFunction({
  summary: "Give the value of a grain.",
  effect: "reads",
  inline: true,
  args: {
    key: anyValue(key.doc),
    default: fallback,
    delimiter,
    ordered: optional(flag("Mappings always keep their order."), true),
  },
  run: (args, { grains }) => lookupOr(grains, args.key, args.default, args.delimiter),
});

export const fetch = get;

export const has_value = defineFunction({
  summary: "Tell whether a grain exists.",
  effect: "reads",
  inline: true,
  args: { key },
  run: (args, { grains }) => lookup(grains, args.key) !== undefined,
});

export const equals = defineFunction({
  summary: "Tell whether a grain, as text, equals a value.",
  effect: "reads",
  inline: true,
  args: { key, value: anyValue("The value to compare with.") },
  run: (args, { grains }) => str(args.value) === str(lookupOr(grains, args.key, "")),
});

export const items = defineFunction({
  summary: "Give all grains.",
  effect: "reads",
  inline: true,
  args: { sanitize },
  run: (args, { grains }) => (args.sanitize ? sanitized(grains) : grains),
});

export const item = defineFunction({
  summary: "Give some grains.",
  effect: "reads",
  inline: true,
  args: { keys: rest(key), default: fallback, delimiter, sanitize },
  run(args, { grains }) {
    const found = new Map(args.keys.map((path) => [path, lookupOr(grains, path, args.default, args.delimiter)]));
    return args.sanitize ? sanitized(found) : found;
  },
});

export const ls = defineFunction({
  summary: "List the names of all grains.",
  effect: "reads",
  inline: true,
  args: {},
  run: (_, { grains }) => [...grains.keys()].map(str).sort(),
});

export const filter_by = defineFunction({
  summary: "Choose a value from a table by a grain.",
  effect: "reads",
  args: { lookup_dict: lookupTable, grain: optional(text("The grain to match."), "os_family"), ...filterArgs },
  run: (args, { grains }) => filterBy(args.lookup_dict, lookup(grains, args.grain), args),
});

async function store(
  context: WritingContext,
  compute: (grains: Dict) => Edit,
  refreshPillar?: boolean,
): Promise<Value> {
  const edit = await editGrains(context, compute, refreshPillar);
  return edit.values ? edit.values : edit.reason;
}

async function setPath(context: WritingContext, path: string, value: Value, options: SetOptions): Promise<Data> {
  const edit = await editGrains(context, (grains) => setting(grains, path, value, options));
  if (edit.values) return { comment: "", changes: edit.values, result: true };
  return { comment: edit.reason, changes: {}, result: !edit.failed };
}

export const setvals = defineFunction({
  summary: "Store several top-level grains.",
  effect: "idempotent",
  args: { grains: dict("Names and values."), destructive, refresh_pillar },
  run: (args, context) => store(context, () => ({ ...args, values: args.grains }), args.refresh_pillar),
});

export const setval = defineFunction({
  summary: "Store a top-level grain.",
  effect: "idempotent",
  args: { key: text("The grain's name."), val: anyValue("Its value."), destructive, refresh_pillar },
  run: (args, context) =>
    store(context, () => ({ ...args, values: new Map([[args.key, args.val]]) }), args.refresh_pillar),
});

export const set = defineFunction({
  summary: "Store a value at a path in the grains.",
  effect: "idempotent",
  args: { key, val: optional(anyValue("The value."), ""), force, destructive, delimiter },
  run: (args, context) => setPath(context, args.key, args.val, args),
});

export const delval = defineFunction({
  summary: "Set a grain to None.",
  effect: "idempotent",
  args: { key, destructive, force },
  run: (args, context) => setPath(context, args.key, null, { ...args, delimiter: ":" }),
});

export const delkey = defineFunction({
  summary: "Remove a grain.",
  effect: "idempotent",
  args: { key, force },
  run: (args, context) => setPath(context, args.key, null, { ...args, destructive: true, delimiter: ":" }),
});

export const append = defineFunction({
  summary: "Add a value to a grain that is a list, unless it is there.",
  args: {
    key,
    val: anyValue("The value, or a list of values."),
    convert: optional(flag("Make a list of a grain that is not one."), false),
    delimiter,
  },
  run: (args, context) =>
    store(context, (grains) => appending(grains, args.key, args.val, args.delimiter, args.convert)),
});

export const remove = defineFunction({
  summary: "Take a value out of a grain that is a list.",
  args: { key, val: anyValue("The value."), delimiter },
  run: (args, context) => store(context, (grains) => removing(grains, args.key, [args.val], args.delimiter)),
});
