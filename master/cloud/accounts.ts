// From a provider's name to its back end, with the driver loaded on first use.
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { type Bound, dict, integer, kind, number, optional, readAs, text } from "../../shared/functions/args.ts";
import { tryBind } from "../../shared/functions/bind.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { drivers as driverIndex } from "../drivers.generated.ts";
import { type Entry, readEntries } from "./configuration.ts";
import { limitedCaller } from "./limiter.ts";
import { type Caller, type Driver, type Found, OWNER_LABEL, type Provider } from "./provider.ts";

const drivers = new Catalogue<Driver>("cloud driver", driverIndex);

const positive = kind("a number above 0", (value) => {
  const read = readAs(number(), value);
  return read !== undefined && read > 0 ? read : undefined;
});

const COMMON_SETTINGS = {
  driver: text("The back end."),
  owner: optional(text("The value of our label. Masters that share an account each need their own."), "saltern"),
  rate_limit: optional(positive("Requests a second.")),
  retries: optional(integer("How often a throttled or interrupted request is repeated."), 10),
  retry_seconds: optional(positive("The wait before the first repeat. It doubles each time."), 0.5),
  minion: optional(dict("Options for the minions of new instances, such as `master`.")),
};

export interface Account extends Bound<typeof COMMON_SETTINGS> {
  readonly name: string;
  readonly provider: Provider;
  /** The settings that neither this table nor the driver's has. Salt lets a provider hold its instances' defaults. */
  readonly others: Dict;
}

export interface Choice {
  /** A provider's name, or Salt's `NAME:DRIVER`. A driver's name stands for its only provider, or for its defaults. */
  readonly provider?: string;
  /** The driver that it must have. */
  readonly driver?: string;
}

/** Salt once called the setting `provider`. */
export const driverOf = ({ settings }: Entry): string => str(settings.get("driver") ?? settings.get("provider") ?? "");

export function chooseProvider(config: Config, { provider, driver }: Choice): Entry {
  const all = readEntries(config, "providers");
  const [name = "", wanted = driver] = provider?.split(":") ?? [];
  const named = all.get(name);
  if (named && wanted && driverOf(named) !== wanted) {
    throw new UserError(`The provider '${name}' has the driver '${driverOf(named)}', and this needs '${wanted}'.`);
  }
  if (named) return named;
  if (name && (!drivers.hasModule(name) || (wanted ?? name) !== name)) {
    const where = `${config.directory}/cloud.providers or cloud.providers.d/`;
    throw new UserError(`There is no provider '${name}' in ${where}.${didYouMean(name, all.keys())}`);
  }
  const only = name || wanted;
  const fitting = [...all.values()].filter((entry) => !only || driverOf(entry) === only);
  if (fitting.length === 1 && fitting[0]) return fitting[0];
  if (only && !fitting.length) return { name: only, settings: toDict({ driver: only }) };
  const choices = fitting.length ? fitting.map((entry) => entry.name) : drivers.modules;
  throw new UserError(`Say which provider with 'provider:'. There are: ${choices.join(", ")}.`);
}

/** Kept for the life of the process, so that all its runs share each account's limit. */
const callers = new Map<string, Caller>();

export async function connect(config: Config, entry: Entry): Promise<Account> {
  const driver = await drivers.find(`${driverOf(entry)}.driver`);
  if (!driver) {
    const reason = `The provider '${entry.name}' needs a 'driver', one of: ${drivers.modules.join(", ")}.`;
    throw new UserError(reason, entry.place);
  }
  const signature = {
    args: { ...driver.args, ...COMMON_SETTINGS },
    aliases: { ...driver.aliases, provider: "driver" },
  };
  const { bound: settings, problems } = tryBind(signature, [], entry.settings);
  const faults = problems.filter(({ kind }) => kind !== "unknown").map(({ message }) => message);
  if (faults.length) {
    const hint = entry.place ? "" : ` Define it in ${config.directory}/cloud.providers.`;
    throw new UserError(`The provider '${entry.name}': ${faults.join(" ")}${hint}`, entry.place);
  }
  const key = `${settings.driver}:${driver.account(settings)}`;
  const { rate_limit: requestsPerSecond = driver.requestsPerSecond, retries, retry_seconds: retrySeconds } = settings;
  const call = callers.get(key) ?? limitedCaller({ requestsPerSecond, retries, retrySeconds });
  callers.set(key, call);
  const { owner, minion, rate_limit, retry_seconds } = settings;
  return {
    ...{ name: entry.name, driver: settings.driver, owner, minion, rate_limit, retries, retry_seconds },
    others: new Map(problems.map(({ argument }) => [argument, entry.settings.get(argument) ?? null])),
    provider: await driver.connect({ name: entry.name, settings, call, config }),
  };
}

export const openAccount = async (config: Config, choice: Choice): Promise<Account> =>
  connect(config, chooseProvider(config, choice));

export const isOurs = (account: Account, found: Pick<Found, "labels">): boolean =>
  found.labels[OWNER_LABEL] === account.owner;
