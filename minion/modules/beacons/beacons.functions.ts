import { anyValue, flag, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { toDict, type Value } from "../../../shared/values/value.ts";
import { availableBeacons } from "../../beacons/open.ts";
import { answer, saving, switching, tableOf, test } from "../../duties/edit.ts";
import { about, enabling, ifConfigured, name, removing, setting } from "./edits.ts";

const notes = "The change lasts until the minion restarts, unless `beacons.save` follows.";
const return_yaml = optional(flag("Give YAML text."), true);
const beacon_data = anyValue("Its settings, as a list of mappings.");

const listing = (beacons: Value, asYaml: boolean): Value => (asYaml ? dumpYaml(toDict({ beacons })) : beacons);

export const list = defineFunction({
  summary: "The configured beacons, by name.",
  effect: "reads",
  args: {
    return_yaml,
    include_pillar: optional(flag("Include the pillar's."), true),
    include_opts: optional(flag("Include the minion's own."), true),
  },
  async run(args, context) {
    const table = await tableOf(context, "beacons");
    const entries = [...(args.include_pillar ? table.fromPillar : []), ...(args.include_opts ? table.own : [])];
    return listing(new Map(entries), args.return_yaml);
  },
});

export const list_available = defineFunction({
  summary: "The beacons that can be configured, the tree's own included.",
  effect: "reads",
  args: { return_yaml },
  run: async (args, context) => listing(await availableBeacons(context), args.return_yaml),
});

export const add = defineFunction({
  summary: "Start a beacon, unless one of that name is configured.",
  notes,
  effect: "idempotent",
  args: { name, beacon_data, test },
  async run(given, context) {
    const editor = await setting(context, given.name, given.beacon_data);
    const taken = `${about(given.name)} is already configured. To change it, use beacons.modify.`;
    return answer(context, "beacons", given, (table) => (table.all.has(given.name) ? taken : editor(table)));
  },
});

export const modify = defineFunction({
  summary: "Replace a beacon's settings.",
  notes,
  effect: "idempotent",
  args: { name, beacon_data, test },
  run: async (given, context) =>
    answer(context, "beacons", given, ifConfigured(given.name, await setting(context, given.name, given.beacon_data))),
});

const remove = defineFunction({
  summary: "Stop a beacon and forget it.",
  notes,
  effect: "idempotent",
  args: { name, test },
  run: (given, context) => answer(context, "beacons", given, removing(given.name)),
});

export { remove as delete };

export const reset = defineFunction({
  summary: "Stop and forget every beacon, but for the pillar's.",
  notes,
  effect: "idempotent",
  args: { test },
  run: (given, context) =>
    answer(context, "beacons", given, ({ own }) => {
      const entries = new Map([...own.keys()].map((beacon) => [beacon, null]));
      return { entries, changes: {}, what: "Every beacon of the minion's own", done: "removed" };
    }),
});

export const save = defineFunction({
  summary: "Keep the changes to beacons over a restart.",
  effect: "idempotent",
  args: { test },
  run: (given, context) => saving(context, "beacons", given.test),
});

export const enable = defineFunction({
  summary: "Let beacons run again.",
  notes,
  effect: "idempotent",
  args: { test },
  run: (given, context) => answer(context, "beacons", given, () => switching("beacons", true, "The set of beacons")),
});

export const disable = defineFunction({
  summary: "Keep every beacon from running.",
  notes,
  effect: "idempotent",
  args: { test },
  run: (given, context) => answer(context, "beacons", given, () => switching("beacons", false, "The set of beacons")),
});

export const enable_beacon = defineFunction({
  summary: "Let one beacon run again.",
  notes,
  effect: "idempotent",
  args: { name, test },
  run: (given, context) => answer(context, "beacons", given, enabling(given.name, true)),
});

export const disable_beacon = defineFunction({
  summary: "Keep one beacon from running.",
  notes,
  effect: "idempotent",
  args: { name, test },
  run: (given, context) => answer(context, "beacons", given, enabling(given.name, false)),
});
