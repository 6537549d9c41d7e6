// The option `external_auth`: its back ends, and the permissions that it gives each user.
import type { Config } from "../../shared/config/config.ts";
import { describePlace, messageOf, UserError } from "../../shared/errors.ts";
import { compileTarget } from "../../shared/targeting/target.ts";
import { targetingOptions } from "../../shared/targeting/targeting.options.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, isDict, type Value } from "../../shared/values/value.ts";
import { accessOptions } from "./access.options.ts";
import type { Backend, Check } from "./backends/backend.ts";
import { Permissions } from "./permissions.ts";

const BACKENDS = new Map<string, () => Promise<Backend>>([
  ["file", async () => (await import("./backends/file.ts")).file],
  ["pam", async () => (await import("./backends/pam.ts")).pam],
  ["ldap", async () => (await import("./backends/ldap.ts")).ldap],
]);

export interface User {
  readonly name: string;
  readonly eauth: string;
  readonly groups: readonly string[];
}

const configured = (config: Config): string[] => [...accessOptions.read(config).external_auth.keys()].map(str);

export const backendsIn = (config: Config): string[] => configured(config).filter((name) => BACKENDS.has(name));

function blockOf(config: Config, eauth: string): [string, Value][] {
  const block = accessOptions.read(config).external_auth.get(eauth);
  return isDict(block) ? [...block].map(([key, value]) => [str(key), value]) : [];
}

const isSetting = ([key]: [string, Value]): boolean => key.startsWith("^");

/** Each user, pattern or group with its list. A mapping of targets stands for a list of them. */
const entriesOf = (config: Config, eauth: string): [string, readonly Value[]][] =>
  blockOf(config, eauth)
    .filter((entry) => !isSetting(entry))
    .map(([key, list]) => [key, isDict(list) ? [...list].map((pair) => new Map([pair])) : asList(list)]);

export const namesGroups = (config: Config, eauth: string): boolean =>
  entriesOf(config, eauth).some(([key]) => key.endsWith("%"));

export async function checkOf(config: Config, eauth: string): Promise<Check> {
  const load = BACKENDS.get(eauth);
  if (!load) throw new UserError(`The back end '${eauth}' is not supported. Use file, pam or ldap.`);
  const block = accessOptions.read(config).external_auth.get(eauth) ?? null;
  if (block !== null && !isDict(block))
    throw new UserError("It must map each user to their permissions, with no '-' before a name.");
  const settings = blockOf(config, eauth).filter(isSetting);
  if (eauth !== "file" && settings[0]) throw new UserError(`There is no setting '${settings[0][0]}'.`);
  return (await load())(config, new Map(settings));
}

/** A plain name is only itself, though a regular expression would take its dot for any character. */
function namesUser(key: string, name: string): boolean {
  if (key === name || /^[\w.@ -]*$/.test(key)) return key === name;
  try {
    return fnmatch(name, key) || compileRegex(key).fullmatch(name) !== null;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** A directory takes `Alice` for `alice`, and she must not shed what is set for her that way. */
export const isCalled = ({ name, eauth }: Pick<User, "name" | "eauth">, written: string): boolean =>
  name === written || (eauth === "ldap" && name.toLowerCase() === written.toLowerCase());

/** What the configuration gives a user now. */
export function listFor(config: Config, user: User): Value[] {
  const { name, eauth, groups } = user;
  const isOwn = (key: string): boolean =>
    isCalled(user, key) || namesUser(key, name) || (eauth === "ldap" && namesUser(key, name.toLowerCase()));
  const entries = entriesOf(config, eauth);
  const own = new Set(entries.filter(([key]) => key !== "*" && !key.endsWith("%") && isOwn(key)));
  const getsCommon = own.size === 0 || accessOptions.read(config).permissive_acl;
  return entries.flatMap((entry) => {
    const [key, list] = entry;
    const isTheirs = key.endsWith("%") ? groups.includes(key.slice(0, -1)) : key === "*" ? getsCommon : own.has(entry);
    return isTheirs ? list : [];
  });
}

/** Throws for a list that is faulty, or has a target that is. */
export function checkList(config: Config, list: readonly Value[]): void {
  const { nodegroups } = targetingOptions.read(config);
  for (const expression of new Permissions(list).limits)
    compileTarget({ expression, type: "compound" }, { nodegroups });
}

/** All that is wrong with `external_auth`. None of it stops the master; it keeps the users concerned out. */
export async function faultsIn(config: Config): Promise<string[]> {
  try {
    accessOptions.read(config);
  } catch (error) {
    return [messageOf(error)];
  }
  const place = config.places.get("external_auth");
  const faults: string[] = [];
  const attempt = async (path: string, work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      faults.push(`${place ? `${describePlace(place)}: ` : ""}external_auth:${path}: ${messageOf(error)}`);
    }
  };
  for (const eauth of configured(config)) {
    await attempt(eauth, () => checkOf(config, eauth));
    for (const [key, list] of entriesOf(config, eauth)) await attempt(`${eauth}:${key}`, () => checkList(config, list));
  }
  return faults;
}
