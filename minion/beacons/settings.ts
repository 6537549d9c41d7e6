// What every beacon's entry may hold, apart from what is the beacon's own.
import { UserError } from "../../shared/errors.ts";
import { type Bound, flag, keywords, number, optional, text } from "../../shared/functions/args.ts";
import { bind } from "../../shared/functions/bind.ts";
import { asList, type Dict, isDict, type Value } from "../../shared/values/value.ts";

const COMMON = {
  beacon_module: optional(text("The beacon, if the entry's name is another.")),
  interval: optional(number("Seconds between looks.")),
  enabled: optional(flag(), true),
  run_once: optional(flag("Look only once."), false),
  disable_during_state_run: optional(flag("Keep quiet while states are applied."), false),
  own: keywords("The beacon's own settings."),
};

export type BeaconSettings = Bound<typeof COMMON> & {
  readonly name: string;
  readonly module: string;
  /** The beacon's own settings for a custom one: a list, or one mapping if they were written so. */
  readonly items: Dict[] | Dict;
};

/** An entry is a list of mappings, or one mapping. */
export function itemsOf(written: Value | undefined): Dict[] {
  const items = isDict(written) ? [...written].map((pair) => new Map([pair])) : asList(written);
  if (items.every(isDict)) return items;
  throw new UserError("Its settings must be a list of mappings, such as `- interval: 10`.");
}

export const mergedItems = (written: Value | undefined): Dict => new Map(itemsOf(written).flatMap((item) => [...item]));

export function readSettings(name: string, written: Value): BeaconSettings {
  const common = bind(name, { args: COMMON }, [], mergedItems(written));
  const items = itemsOf(written).map((item) => new Map([...item].filter(([key]) => common.own.has(key))));
  return {
    ...common,
    name,
    module: common.beacon_module ?? name,
    items: isDict(written) ? common.own : items.filter(({ size }) => size),
  };
}
