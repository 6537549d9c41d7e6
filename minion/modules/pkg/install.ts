// Installing: which packages need it, at which versions, and the one transaction that does it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { requireSource } from "../../../shared/files/source.ts";
import { withoutCredentials } from "../../../shared/files/url.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Options, Wanted } from "./arguments.ts";
import { whileReleased } from "./holds.ts";
import type { Offer, Target } from "./managers/manager.ts";
import { installedNow, managerOf, type Outcome, shown, transact } from "./system.ts";
import { type Leniency, satisfies } from "./versions.ts";

export type InstallOptions = Options &
  Leniency & {
    readonly reinstall?: boolean;
    readonly update_holds?: boolean;
    /** A state that sets a hold may also move what it holds. */
    readonly hold?: boolean;
    readonly resolve_capabilities?: boolean;
    readonly verify_ssl?: boolean;
    readonly saltenv?: string;
  };

export const LATEST = "latest";

/** For each name, the repositories' version if it is newer than all that are installed. */
export async function newerVersions(
  names: readonly string[],
  options: Options,
  context: Context,
): Promise<Map<string, string>> {
  if (!names.length) return new Map();
  const manager = managerOf(context);
  const [offers, installed] = [await manager.offers(names, options, context), await installedNow(context)];
  return new Map(
    names.flatMap((name) => {
      const candidate = offers.get(name)?.candidate;
      const isNewer = candidate && (installed.get(name) ?? []).every((have) => manager.compare(candidate, have) > 0);
      return isNewer ? [[name, candidate]] : [];
    }),
  );
}

/** The names that an installed package provides. One that is also a package of its own counts only if asked to. */
async function provided(
  names: readonly string[],
  options: InstallOptions,
  context: Context,
): Promise<Map<string, string>> {
  const manager = managerOf(context);
  const found = names.length ? await manager.providers(names, context) : new Map<string, string>();
  if (!found.size || options.resolve_capabilities) return found;
  const offers = await manager.offers([...found.keys()], options, context);
  return new Map([...found].filter(([name]) => !offers.get(name)?.candidate));
}

/** Those of the wanted packages that are not installed at a version that will do. */
export async function lacking(wanted: Wanted, options: InstallOptions, context: Context): Promise<Wanted> {
  const installed = await installedNow(context);
  const absent = [...wanted.keys()].filter((name) => !installed.has(name));
  const providers = await provided(absent, options, context);
  const kept = [...wanted.keys()].filter((name) => wanted.get(name) === LATEST && installed.has(name));
  const newer = await newerVersions(kept, options, context);
  const { compare } = managerOf(context);
  return new Map(
    [...wanted].filter(([name, condition]) => {
      const versions = installed.get(providers.get(name) ?? name);
      if (!versions) return true;
      if (condition === LATEST) return newer.has(name);
      return condition && !versions.some((version) => satisfies(version, condition, compare, options));
    }),
  );
}

function withStep(target: Target, installed: readonly string[] | undefined, context: Context): Target {
  const { version } = target;
  if (!installed || !version) return target;
  const orders = installed.map((have) => managerOf(context).compare(version, have));
  if (orders.includes(0)) return { ...target, step: "reinstall" };
  return orders.includes(1) ? target : { ...target, step: "downgrade" };
}

function choose(
  name: string,
  condition: string,
  offer: Offer | undefined,
  options: Leniency,
  context: Context,
): string {
  const { candidate, versions = [] } = offer ?? {};
  const { compare } = managerOf(context);
  const fits = (version: string): boolean =>
    satisfies(version, condition, compare, { ...options, allow_updates: false });
  // The candidate comes first, for it follows the system's pins and priorities.
  const found = candidate && fits(candidate) ? candidate : versions.findLast(fits);
  if (found) return found;
  throw new UserError(
    `No version of ${name} matches '${condition}'. The repositories have: ${shown(versions) || "none"}.`,
  );
}

/** Gives each package the exact version to install, where it matters. */
export async function resolve(wanted: Wanted, options: InstallOptions, context: Context): Promise<Target[]> {
  const installed = await installedNow(context);
  const asked = [...wanted].filter(([name, condition]) => condition || installed.has(name)).map(([name]) => name);
  const offers = asked.length ? await managerOf(context).offers(asked, options, context) : undefined;
  return [...wanted].map(([name, condition]) => {
    const [offer, have] = [offers?.get(name), installed.get(name)];
    if (condition && condition !== LATEST) {
      return withStep({ name, version: choose(name, condition, offer, options, context) }, have, context);
    }
    if (!have) return { name };
    const version = !condition && options.reinstall ? have.at(-1) : offer?.candidate;
    const newest = withStep({ name, version, newest: true }, have, context);
    return newest.step ? { name, version: have.at(-1), step: "reinstall" } : newest;
  });
}

/** Fetches a package file, and checks that it is what it is said to be. */
export async function fileTarget(
  name: string,
  url: string,
  options: InstallOptions,
  context: Context,
): Promise<Target> {
  const file = await requireSource(context, url, {
    verifySsl: options.verify_ssl,
    saltenv: options.saltenv,
    useEtag: true,
  });
  const manager = managerOf(context);
  const found = await manager.describe(file, context);
  if (found.name !== manager.normalize(name, context)) {
    throw new UserError(
      `${withoutCredentials(url)} holds the package '${found.name}', not '${name}'. List it by that name.`,
    );
  }
  return withStep({ ...found, file }, (await installedNow(context)).get(found.name), context);
}

/** Package managers tell a file from a name by its ending, which a download may lack. */
async function withProperNames(
  targets: readonly Target[],
  extension: string,
  work: (targets: readonly Target[]) => Promise<void>,
): Promise<void> {
  if (targets.every(({ file }) => !file || file.endsWith(extension))) return work(targets);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-pkg-"));
  const rename = (target: Target, i: number): Target => {
    if (!target.file) return target;
    const file = path.join(folder, `${i}${extension}`);
    fs.copyFileSync(target.file, file);
    return { ...target, file };
  };
  try {
    await work(targets.map(rename));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** One that is at its version already is left out, unless `reinstall` or `downloadonly` is set. */
export async function installTargets(
  all: readonly Target[],
  options: InstallOptions,
  context: Context,
): Promise<Outcome> {
  const targets = all.filter(({ step }) => step !== "reinstall" || options.reinstall || options.downloadonly);
  if (!targets.length) return { changes: new Map(), leftovers: new Map() };
  const names = targets.map(({ name }) => name);
  const mayRelease = options.update_holds === true || options.hold !== undefined;
  const outcome = await transact(context, (manager) =>
    whileReleased(names, mayRelease, context, () =>
      withProperNames(targets, manager.extension, (ready) => manager.install(ready, options, context)),
    ),
  );
  for (const { name, version = "", step } of outcome.error || options.downloadonly ? [] : targets) {
    if (step === "reinstall") outcome.changes.set(name, { old: version, new: version });
  }
  return outcome;
}
