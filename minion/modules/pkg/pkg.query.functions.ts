// Functions that only ask.
import { UserError } from "../../../shared/errors.ts";
import { flag, oneOf, optional, rest, text, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { fnmatch, isGlob } from "../../../shared/values/fnmatch.ts";
import type { Data } from "../../../shared/values/value.ts";
import * as arg from "./arguments.ts";
import { downloads } from "./downloads.ts";
import { holdsOf } from "./holds.ts";
import { newerVersions } from "./install.ts";
import { alteredFiles } from "./managers/rpm.ts";
import { installedNow, inventory, managerOf, refreshIfDue, shown } from "./system.ts";
import { withoutEpoch } from "./versions.ts";

const names = rest(text("The packages."));
const asLists = optional(flag("Give each package's versions as a list."), false);
const indexArguments = { fromrepo: arg.fromrepo, ...arg.repoOptions };
const refresh = optional(flag("Refresh the package index first."), true);

/** One name gets its answer alone, and several get a mapping. */
const oneOrMany = (answers: Map<string, Data>): Data => (answers.size > 1 ? answers : ([...answers.values()][0] ?? ""));

const normalized = (name: string, context: Context): string =>
  managerOf(context).normalize(arg.checkName(name), context);

/** The installed packages that names or globs stand for; with none, all. */
async function matching(patterns: readonly string[], context: Context): Promise<string[]> {
  const all = [...(await installedNow(context)).keys()];
  const wanted = patterns.map((pattern) => normalized(pattern, context));
  return wanted.length ? all.filter((name) => wanted.some((pattern) => fnmatch(name, pattern))) : all;
}

export const version = defineFunction({
  summary: "The installed version of a package, or empty text. Several names, or a glob, give a mapping.",
  effect: "reads",
  args: { names, versions_as_list: asLists },
  async run({ names, versions_as_list }, context) {
    const installed = await installedNow(context);
    const answers = new Map<string, Data>();
    for (const written of names) {
      for (const name of isGlob(written) ? await matching([written], context) : [written]) {
        const versions = installed.get(managerOf(context).normalize(name, context)) ?? [];
        answers.set(name, versions_as_list ? versions : shown(versions));
      }
    }
    return names.some(isGlob) ? answers : oneOrMany(answers);
  },
});

export const list_pkgs = defineFunction({
  summary: "The installed packages, with their versions.",
  effect: "reads",
  args: {
    versions_as_list: asLists,
    removed: optional(flag("apt: list those that left only their configuration."), false),
    purge_desired: optional(flag("apt: list those that are marked to be purged."), false),
  },
  async run({ versions_as_list, removed, purge_desired }, context) {
    const { installed, leftovers = [], selections } = await inventory(context);
    const all = [...(removed ? leftovers : installed)];
    const chosen = purge_desired ? all.filter(([name]) => selections?.get("purge")?.includes(name)) : all;
    return new Map(chosen.map(([name, versions]) => [name, versions_as_list ? versions : shown(versions)]));
  },
});

export const latest_version = defineFunction({
  summary: "The version that a package would be installed or upgraded to; empty text if there is no newer one.",
  effect: "idempotent",
  args: {
    names,
    refresh,
    show_installed: optional(flag("Give the version even if it is the installed one."), false),
    ...indexArguments,
  },
  async run(args, context) {
    if (!args.names.length) return "";
    await refreshIfDue(args, context);
    const wanted = args.names.map((name) => normalized(name, context));
    const offers = args.show_installed ? await managerOf(context).offers(wanted, args, context) : undefined;
    const newer = offers ? undefined : await newerVersions(wanted, args, context);
    const answer = (name = ""): string => offers?.get(name)?.candidate ?? newer?.get(name) ?? "";
    return oneOrMany(new Map(args.names.map((name, i) => [name, answer(wanted[i])])));
  },
});

export { latest_version as available_version };

export const upgrade_available = defineFunction({
  summary: "Whether the repositories have a newer version of a package.",
  effect: "idempotent",
  args: { name: text("The package."), refresh, ...indexArguments },
  async run(args, context) {
    await refreshIfDue(args, context);
    return (await newerVersions([normalized(args.name, context)], args, context)).size > 0;
  },
});

export const list_upgrades = defineFunction({
  summary: "The packages that an upgrade would change, with their new versions.",
  effect: "idempotent",
  args: {
    refresh,
    dist_upgrade: optional(flag("apt: count those that need other packages added or removed."), true),
    ...indexArguments,
  },
  async run(args, context) {
    await refreshIfDue(args, context);
    return managerOf(context).upgrades(args, context);
  },
});

export { list_upgrades as list_updates };

export const list_repo_pkgs = defineFunction({
  summary: "The versions that there are of packages, the newest first.",
  effect: "reads",
  args: { names: rest(text("Names or globs. Default: all.")), ...indexArguments },
  async run(args, context) {
    const wanted = args.names.length ? args.names.map((name) => normalized(name, context)) : ["*"];
    const offers = [...(await managerOf(context).offers(wanted, args, context))];
    return new Map(offers.flatMap(([name, { versions }]) => (versions.length ? [[name, versions.toReversed()]] : [])));
  },
});

export const version_cmp = defineFunction({
  summary: "-1, 0 or 1, as the first version is older than, the same as, or newer than the second on this system.",
  notes: "The orders of dpkg and rpm are tested against those tools, and apk's against its documented rules.",
  effect: "reads",
  args: {
    pkg1: text("A version."),
    pkg2: text("Another."),
    ignore_epoch: optional(flag("Compare without epochs."), false),
  },
  aliases: { ver1: "pkg1", ver2: "pkg2" },
  run({ pkg1, pkg2, ignore_epoch }, context) {
    const { compare } = managerOf(context);
    return ignore_epoch ? compare(withoutEpoch(pkg1), withoutEpoch(pkg2)) : compare(pkg1, pkg2);
  },
});

export const normalize_name = defineFunction({
  summary: "A package's name without the machine's own architecture.",
  effect: "reads",
  args: { name: text("The name.") },
  run: ({ name }, context) => managerOf(context).normalize(name, context),
});

export const owner = defineFunction({
  summary: "The package that a file belongs to, or empty text. Several paths give a mapping.",
  effect: "reads",
  args: { paths: rest(text("The paths.")) },
  async run({ paths }, context) {
    const answers = new Map<string, Data>();
    for (const path of paths) answers.set(path, await managerOf(context).owner(path, context));
    return oneOrMany(answers);
  },
});

async function filesOf(
  patterns: readonly string[],
  context: Context,
): Promise<{ errors: string[]; packages: Map<string, string[]> }> {
  const packages = new Map<string, string[]>();
  for (const name of await matching(patterns, context))
    packages.set(name, await managerOf(context).files(name, context));
  const unknown = patterns.filter((name) => !isGlob(name) && !packages.has(normalized(name, context)));
  return { errors: unknown.map((name) => `package ${name} is not installed`), packages };
}

export const file_dict = defineFunction({
  summary: "The files of installed packages, package by package.",
  effect: "reads",
  args: { names },
  run: ({ names }, context) => filesOf(names, context),
});

export const file_list = defineFunction({
  summary: "The files of installed packages, in one list.",
  effect: "reads",
  args: { names },
  async run({ names }, context) {
    const { errors, packages } = await filesOf(names, context);
    return { errors, files: [...new Set([...packages.values()].flat())].sort() };
  },
});

export const info_installed = defineFunction({
  summary: "What the database says about installed packages.",
  effect: "reads",
  args: {
    names,
    attr: optional(words("Only these fields.")),
    failhard: optional(flag("Fail if a package is not installed."), true),
    all_versions: optional(flag("Give each package's fields in a list."), false),
  },
  async run({ names, attr, failhard, all_versions }, context) {
    const found = await matching(names, context);
    const unknown = names.filter((name) => !isGlob(name) && !found.includes(normalized(name, context)));
    if (failhard && unknown.length) throw new UserError(`These packages are not installed: ${unknown.join(", ")}`);
    const details = found.length ? await managerOf(context).details(found, context) : [];
    return new Map(
      [...details].map(([name, all]) => {
        const fields = Object.fromEntries(Object.entries(all).filter(([key]) => attr?.includes(key) ?? true));
        return [name, all_versions ? [fields] : fields];
      }),
    );
  },
});

export const list_holds = defineFunction({
  summary: "The names of the held packages.",
  effect: "reads",
  args: {},
  run: (_, context) => holdsOf(context).list(context),
});

export const get_selections = defineFunction({
  summary: "The packages that have each of dpkg's selections.",
  effect: "reads",
  args: {
    pattern: optional(text("A glob of names."), "*"),
    state: optional(oneOf(["install", "hold", "deinstall", "purge"], "Only this selection.")),
  },
  async run({ pattern, state }, context) {
    const { selections } = await inventory(context);
    if (!selections) throw new UserError("Only dpkg has selections.");
    const chosen = (key: string): string[] => (selections.get(key) ?? []).filter((name) => fnmatch(name, pattern));
    const keys = state ? [state] : [...selections.keys()].filter((key) => chosen(key).length);
    return new Map(keys.map((key) => [key, chosen(key)]));
  },
});

export const list_downloaded = defineFunction({
  summary: "The package files in the package manager's cache.",
  effect: "reads",
  args: {},
  run: (_, context) => downloads(context),
});

export const verify = defineFunction({
  summary: "The files of rpm packages that are not as they were installed.",
  effect: "reads",
  args: {
    names,
    ignore_types: optional(words("Of config, doc, ghost, license and readme, those to leave out.")),
    verify_options: optional(words("Options of `rpm --verify`, without their dashes.")),
  },
  run(args, context) {
    if (managerOf(context).extension !== ".rpm") throw new UserError("pkg.verify needs dnf, yum or zypper.");
    return alteredFiles(args.names, args, context);
  },
});
