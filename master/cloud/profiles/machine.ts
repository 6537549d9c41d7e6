// One machine, as Salt describes it: the file `cloud`, a provider, a profile and overrides, each over the one before.
import { messageOf, type Place, UserError } from "../../../shared/errors.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, type Dict, toDict } from "../../../shared/values/value.ts";
import type { Account } from "../accounts.ts";
import { type Entry, readCloudDefaults, readEntries } from "../configuration.ts";
import { present } from "../states/cloud_instance.states.ts";
import { accountOf } from "../wanted.ts";
import { instanceArguments, isProfileKey } from "./keys.ts";

export interface Described {
  readonly name: string;
  /** Without one, `overrides` says it all. */
  readonly profile?: string;
  readonly overrides: Dict;
  readonly place?: Place;
}

export interface Machine {
  readonly name: string;
  readonly account: Account;
  readonly zone?: string;
  /** Those of `cloud_instance.present`. */
  readonly args: Dict;
  /** The machines of its map that come first. */
  readonly requires: readonly string[];
}

export function profileOf({ config }: Context, name: string, place?: Place): Entry {
  const all = readEntries(config, "profiles");
  const profile = all.get(name);
  if (profile) return profile;
  const where = `${config.directory}/cloud.profiles or cloud.profiles.d/`;
  throw new UserError(`There is no profile '${name}' in ${where}.${didYouMean(name, all.keys())}`, place);
}

/** These say which machine it is, and are no settings of it. */
const NO_SETTINGS = new Set<unknown>(["name", "provider", "profile", "requires"]);

/** It checks all that can be checked with no request. */
export async function machineOf(context: Context, { name, profile, overrides, place }: Described): Promise<Machine> {
  const entry = profile === undefined ? undefined : profileOf(context, profile, place);
  const own = [entry?.settings ?? new Map(), overrides];
  const last = (key: string) => own.findLast((layer) => layer.has(key))?.get(key);
  try {
    if (str(overrides.get("name") ?? name) !== name) throw new UserError("Its 'name' differs: leave that out.");
    if (!last("provider")) throw new UserError("It needs a 'provider'.");
    const account = await accountOf(context, { provider: str(last("provider")) });
    const defaults = new Map([...readCloudDefaults(context.config)].filter(([key]) => isProfileKey(str(key))));
    const layers = [defaults, toDict({ minion: account.minion }), account.others, ...own].map(
      (layer): Dict => new Map([...layer].filter(([key]) => !NO_SETTINGS.has(key))),
    );
    const args = instanceArguments(layers, account.driver).set("name", name).set("provider", account.name);
    const { zone } = bind("cloud_instance.present", present, [], args) as { zone?: string };
    return { name, account, zone, args, requires: asList(last("requires")).map((one) => str(one)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const what = `The machine '${name}'${entry ? ` of the profile '${entry.name}'` : ""}`;
    throw new UserError(`${what}: ${messageOf(error)}`, overrides.size ? (place ?? entry?.place) : entry?.place);
  }
}
