// Finds the beacon that an entry names: a tree's own, or else a built-in one.
import { customOf } from "../../shared/custom/catalogue.ts";
import { mayBeCustom } from "../../shared/custom/sources.ts";
import { UserError } from "../../shared/errors.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, clone, isDict, truthy, type Value } from "../../shared/values/value.ts";
import type { Beacon, Watch } from "./beacon.ts";
import { inotify } from "./inotify.ts";
import { network_settings } from "./network-settings.ts";
import { service } from "./service.ts";
import type { BeaconSettings } from "./settings.ts";
import { diskusage, load, memusage, status } from "./usage.ts";

const BUILT_IN = new Map<string, Beacon>(
  Object.entries({ diskusage, inotify, load, memusage, network_settings, service, status }),
);

function refuseOnProxy(): never {
  throw new UserError("This is a proxy minion, and it would watch the proxy's host, not the device.");
}

export async function availableBeacons(context: WritingContext): Promise<string[]> {
  const custom = [...(await customOf(context, "beacons").all()).keys()].flatMap(
    (name) => /(.*)\.beacon$/.exec(name)?.[1] ?? [],
  );
  return [...new Set([...(context.config.isProxy ? [] : BUILT_IN.keys()), ...custom])].sort();
}

/** Throws if there is no such beacon, or its settings are wrong. */
export async function openBeacon({ name, module, own, items }: BeaconSettings, first: WritingContext): Promise<Watch> {
  const builtIn = first.config.isProxy && BUILT_IN.has(module) ? refuseOnProxy : BUILT_IN.get(module);
  // Asking for a name that no custom module claims would load them all.
  if (builtIn && !mayBeCustom(first.config, "beacons", module, true)) return builtIn(name, own);
  const custom = customOf(first, "beacons");
  if (!(await custom.find(`${module}.beacon`))) {
    const why = custom.whyMissing(module);
    if (builtIn) return builtIn(name, own);
    throw new UserError(`There is no beacon '${module}'.${why ? ` ${why}` : didYouMean(module, BUILT_IN.keys())}`);
  }
  // To the module, all its looks are one job, so that it can remember what it saw.
  const run = async (own: string, context: WritingContext): Promise<Value> => {
    const whole = `${module}.${own}`;
    const sameJob = { ...context, job: first.job, memo: first.memo };
    return (await runDefinition(whole, await custom.get(whole), sameJob, [clone(items)], {})).value;
  };
  const [isValid, why = null] = (await custom.find(`${module}.validate`))
    ? asList(await run("validate", first))
    : [true];
  if (!truthy(isValid)) throw new UserError(`It refuses its settings: ${str(why)}`);
  return {
    async look(context) {
      custom.rescan();
      const events = asList(await run("beacon", context));
      if (events.every(isDict)) return events;
      throw new UserError(`${module}.beacon must give a list of mappings.`);
    },
  };
}
