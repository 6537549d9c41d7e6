// States about many packages at once, and about the download cache.
import { UserError } from "../../../shared/errors.ts";
import { flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import * as arg from "./arguments.ts";
import { downloads } from "./downloads.ts";
import { installTargets, lacking, resolve } from "./install.ts";
import { readGroup } from "./managers/dnf.ts";
import { ifPossible } from "./possible.ts";
import { differences, installedNow, managerOf, type Outcome, refreshIfDue, shown, wantedBy } from "./system.ts";
import { pendingUpgrades, upgradeArguments, upgradePackages } from "./upgrade.ts";
import { type Leniency, satisfies } from "./versions.ts";

/** A transaction succeeded only if it left nothing of its work to do. */
function verdict({ changes, error }: Outcome, left: Iterable<string>, success: string): Report {
  const names = [...left].join(", ");
  const problem = error ?? (names && `The package manager reported no error, but left these as they were: ${names}`);
  return { result: !problem, changes, comment: problem || success };
}

export const uptodate = defineState({
  summary: "Upgrade all packages, or some, that are not held.",
  args: {
    name: text("Only a label."),
    refresh: optional(flag("Refresh the package index first, in a dry run too."), false),
    pkgs: optional(arg.packages("Upgrade only these.")),
    ...upgradeArguments,
  },
  aliases: arg.REPO_ALIAS,
  async plan(args, context) {
    await refreshIfDue(args, context);
    const [pending, installed] = [await pendingUpgrades(args, context), await installedNow(context)];
    if (!pending.size) return unchanged("There is nothing to upgrade");
    const apply = async (write: Context): Promise<Report> => {
      const outcome = await upgradePackages(args, write);
      const left = args.pkgs ? [...pending.keys()].filter((name) => !outcome.changes.has(name)) : [];
      return verdict(outcome, left, `Changed ${outcome.changes.size} packages`);
    };
    const predicted = [...pending].map(([name, to]) => [name, { old: shown(installed.get(name)), new: to }] as const);
    return change(new Map(predicted), apply, `Would be upgraded: ${[...pending.keys()].join(", ")}`);
  },
});

async function cachedVersions(wanted: arg.Wanted, context: Context): Promise<Map<string, string[]>> {
  return new Map([...(await downloads(context, [...wanted.keys()]))].map(([name, files]) => [name, [...files.keys()]]));
}

function notAmong(cached: Map<string, string[]>, wanted: arg.Wanted, leniency: Leniency, context: Context): arg.Wanted {
  const { compare } = managerOf(context);
  const isCached = (name: string, condition?: string): boolean =>
    (cached.get(name) ?? []).some((version) => !condition || satisfies(version, condition, compare, leniency));
  return new Map([...wanted].filter(([name, condition]) => !isCached(name, condition)));
}

export const downloaded = defineState({
  summary: "Keep packages in the package manager's cache, to be installed later.",
  args: {
    name: text("The package."),
    version: arg.version,
    pkgs: arg.pkgs,
    fromrepo: arg.fromrepo,
    ignore_epoch: arg.ignoreEpoch,
    refresh: arg.stateRefresh,
    skip_verify: arg.skipVerify,
    ...arg.transactionOptions,
  },
  aliases: arg.REPO_ALIAS,
  async plan(args, context) {
    const wanted = wantedBy(args, context);
    const before = await cachedVersions(wanted, context);
    const due = notAmong(before, wanted, args, context);
    if (!due.size) return unchanged("The packages are downloaded already");
    const apply = async (write: Context): Promise<Report> => {
      await refreshIfDue(args, write);
      const options = { ...args, downloadonly: true, update_holds: true };
      const outcome = await installTargets(await resolve(due, options, write), options, write);
      const after = await cachedVersions(wanted, write);
      const left = notAmong(after, due, args, write).keys();
      return verdict({ ...outcome, changes: differences(before, after) }, left, "The packages were downloaded");
    };
    const predicted = new Map([...due.keys()].map((name) => [name, { old: "", new: "downloaded" }]));
    return change(predicted, apply, `Would be downloaded: ${[...due.keys()].join(", ")}`);
  },
});

export const group_installed = defineState({
  summary: "Keep the mandatory and default packages of a dnf or yum group installed.",
  args: {
    name: text("The group's name or id."),
    skip: optional(listOf(text(), "Default packages to leave out."), []),
    include: optional(listOf(text(), "More packages to install."), []),
    fromrepo: arg.fromrepo,
    skip_verify: arg.skipVerify,
    ...arg.transactionOptions,
  },
  async plan(args, context) {
    if (managerOf(context).name !== "dnf") return failed("pkg.group_installed needs dnf or yum.");
    const missing = async (now: Context): Promise<arg.Wanted> => {
      const group = await readGroup(args.name, args, now);
      const needed = args.skip.filter((name) => group.mandatory.includes(name));
      if (needed.length) throw new UserError(`Mandatory packages cannot be skipped: ${needed.join(", ")}`);
      const names = [...group.mandatory, ...group.default.filter((name) => !args.skip.includes(name)), ...args.include];
      return lacking(wantedBy({ pkgs: new Map(names.map((name) => [name, undefined])) }, now), args, now);
    };
    const known = await ifPossible(() => missing(context));
    if (known?.size === 0) return unchanged(`The group '${args.name}' is installed already`);
    const apply = async (write: Context): Promise<Report> => {
      const due = known ?? (await missing(write));
      const outcome = await installTargets(await resolve(due, args, write), args, write);
      return verdict(outcome, (await lacking(due, args, write)).keys(), `The group '${args.name}' was installed`);
    };
    const names = [...(known?.keys() ?? [args.name])];
    const predicted = new Map(names.map((name) => [name, { old: "", new: "installed" }]));
    return change(predicted, apply, `Would be installed: ${names.join(", ")}`);
  },
});
