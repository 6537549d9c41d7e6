// This machine's package manager, what it has installed, and the bookkeeping around a transaction.
import fs from "node:fs";
import { UserError } from "../../../shared/errors.ts";
import { type Context, perJob } from "../../../shared/functions/context.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data } from "../../../shared/values/value.ts";
import { checkName, type Options, type Wanted } from "./arguments.ts";
import { apk } from "./managers/apk.ts";
import { apt } from "./managers/apt.ts";
import { dnf } from "./managers/dnf.ts";
import type { Inventory, Manager, Versions } from "./managers/manager.ts";
import { zypper } from "./managers/zypper.ts";

const BY_FAMILY = new Map(Object.entries({ Debian: apt, RedHat: dnf, Suse: zypper, Alpine: apk }));
const BY_PROVIDER = new Map(Object.entries({ aptpkg: apt, yumpkg: dnf, zypper, zypperpkg: zypper, apkpkg: apk, apk }));

export function managerOf({ config, grains }: Context): Manager {
  const provider = lookup(config.written, "providers:pkg");
  const family = str(grains.get("os_family") ?? "");
  const found = provider ? BY_PROVIDER.get(str(provider)) : BY_FAMILY.get(family);
  if (found) return found;
  const what = provider ? `The provider '${str(provider)}'` : `The os_family '${family}'`;
  throw new UserError(
    `${what} has no package manager here. Set 'providers: {pkg: NAME}' to aptpkg, yumpkg, zypperpkg or apkpkg if one fits.`,
  );
}

interface Memory {
  known?: { readonly stamp: string; readonly inventory: Promise<Inventory> };
  isFresh: boolean;
}

const memory = perJob((): Memory => ({ isFresh: false }));

/** Asked once, and again when the database has changed: a `cmd.run` may install something too. */
export async function inventory(context: Context): Promise<Inventory> {
  const manager = managerOf(context);
  const stats = (await manager.database(context)).map((file) => fs.statSync(file, { throwIfNoEntry: false }));
  const stamp = stats.map((one) => one && `${one.ino} ${one.size} ${one.mtimeMs}`).join();
  const kept = memory(context);
  if (kept.known?.stamp !== stamp) kept.known = { stamp, inventory: manager.inventory(context) };
  return kept.known.inventory;
}

export const installedNow = async (context: Context): Promise<Versions> => (await inventory(context)).installed;

export async function refreshIndex(options: Parameters<Manager["refresh"]>[0], context: Context): Promise<Data> {
  const fetched = await managerOf(context).refresh(options, context);
  memory(context).isFresh = true;
  return fetched;
}

/** With `refresh` left out, only the first to ask in a run refreshes. */
export async function refreshIfDue(options: Options & { refresh?: boolean }, context: Context): Promise<void> {
  if (options.refresh ?? !memory(context).isFresh) await refreshIndex(options, context);
}

/** After a change to the repositories. */
export function markStale(context: Context): void {
  memory(context).isFresh = false;
}

export interface Naming {
  readonly name?: string;
  readonly version?: string;
  readonly pkgs?: Wanted;
  readonly normalize?: boolean;
}

/** The packages that `pkgs`, or else `name` and `version`, stand for. `name=1.2` has its version in it. */
export function wantedBy({ name, version, pkgs, normalize = true }: Naming, context: Context): Wanted {
  if (!pkgs && !name) throw new UserError("Name a package, or list some under pkgs.");
  const manager = managerOf(context);
  const written = pkgs ?? new Map(name?.split(",").map((one) => [one.trim(), version || undefined]));
  return new Map(
    [...written].map(([word, condition]) => {
      const [bare = "", inline] = word.split(/\s*([<>]?=.+|[<>].+)/);
      return [normalize ? manager.normalize(checkName(bare), context) : checkName(bare), condition ?? inline];
    }),
  );
}

export type Changes = Map<string, { old: string; new: string }>;

export const shown = (versions?: readonly string[]): string => versions?.join(",") ?? "";

export function differences(before: Versions = new Map(), after: Versions = new Map()): Changes {
  const names = [...new Set([...before.keys(), ...after.keys()])].sort();
  const all = names.map((name) => [name, { old: shown(before.get(name)), new: shown(after.get(name)) }] as const);
  return new Map(all.filter(([, change]) => change.old !== change.new));
}

export interface Outcome {
  readonly changes: Changes;
  /** dpkg: what became of the packages that had left only their configuration. */
  readonly leftovers: Changes;
  /** A transaction that fails may still have changed something. */
  readonly error?: string;
}

/** Does some work, and tells what it changed. */
export async function transact(context: Context, work: (manager: Manager) => Promise<void>): Promise<Outcome> {
  const before = await inventory(context);
  let error: string | undefined;
  try {
    await work(managerOf(context));
  } catch (thrown) {
    if (!(thrown instanceof UserError)) throw thrown;
    error = thrown.message;
  }
  memory(context).known = undefined;
  const after = await inventory(context);
  const held = (one: Inventory): Versions => new Map([...(one.unfinished ?? []), ...one.installed]);
  const changes = new Map([
    ...differences(held(before), held(after)),
    ...differences(before.installed, after.installed),
  ]);
  return { changes, leftovers: differences(before.leftovers, after.leftovers), error };
}

/** For a function: its changes, or an error that tells them. */
export function changesOrThrow({ changes, error }: Outcome): Changes {
  if (error === undefined) return changes;
  const done = [...changes].map(([name, change]) => `${name} (${change.old || "none"} to ${change.new || "none"})`);
  throw new UserError(done.length ? `${error}\nChanged before that: ${done.join(", ")}` : error);
}
