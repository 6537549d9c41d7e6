// Functions that change packages.
import { UserError } from "../../../shared/errors.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { readSelections, setSelections } from "../debconf/selections.ts";
import * as arg from "./arguments.ts";
import { holdResults, setHolds } from "./holds.ts";
import { fileTarget, installTargets, resolve } from "./install.ts";
import type { Target } from "./managers/manager.ts";
import { removalChanges, removePackages } from "./remove.ts";
import { changesOrThrow, managerOf, refreshIfDue, refreshIndex, wantedBy } from "./system.ts";
import { upgradeArguments, upgradePackages } from "./upgrade.ts";

const downloadonly = optional(flag("Only download the packages."), false);

export const install = defineFunction({
  summary: "Install or upgrade packages in one transaction, and give each change of version.",
  args: {
    name: arg.packageNames.name,
    refresh: optional(flag("Refresh the package index first."), false),
    fromrepo: arg.fromrepo,
    skip_verify: arg.skipVerify,
    debconf: optional(text("apt: a file of debconf answers to set first.")),
    pkgs: arg.pkgs,
    sources: arg.sources,
    reinstall: optional(flag("Install a package again that is at its version already."), false),
    downloadonly,
    ignore_epoch: arg.ignoreEpoch,
    version: arg.version,
    normalize: arg.normalize,
    update_holds: optional(flag("Move a held package, and hold it again afterwards."), false),
    verify_ssl: optional(flag("Check the certificate of the server of a source."), true),
    saltenv: optional(text("The environment of salt:// sources.")),
    ...arg.transactionOptions,
  },
  aliases: arg.REPO_ALIAS,
  async run(args, context) {
    if (args.pkgs && args.sources) throw new UserError("Give pkgs or sources, not both.");
    const wanted = args.sources ? new Map() : wantedBy(args, context);
    await refreshIfDue(args, context);
    if (args.debconf && managerOf(context).name === "apt") {
      await setSelections(await readSelections(args.debconf, context), context);
    }
    const targets: Target[] = await resolve(wanted, args, context);
    for (const [name, url] of args.sources ?? []) targets.push(await fileTarget(name, url, args, context));
    return changesOrThrow(await installTargets(targets, args, context));
  },
});

const removalArguments = { ...arg.packageNames, version: arg.version, normalize: arg.normalize, ...arg.repoOptions };

const removal = (purge: boolean, summary: string): FunctionDefinition<typeof removalArguments> =>
  defineFunction({
    summary,
    args: removalArguments,
    async run(args, context) {
      const outcome = await removePackages(wantedBy(args, context), { ...args, purge }, context);
      changesOrThrow(outcome);
      return removalChanges(outcome, purge, context);
    },
  });

export const remove = removal(false, "Remove packages.");
export const purge = removal(true, "Remove packages with their configuration files.");

export const upgrade = defineFunction({
  summary: "Upgrade all packages, or some, that are not held.",
  args: {
    refresh: optional(flag("Refresh the package index first."), true),
    ...upgradeArguments,
    pkgs: optional(arg.packages("Upgrade only these.")),
    downloadonly,
  },
  aliases: { ...arg.REPO_ALIAS, download_only: "downloadonly", name: "pkgs" },
  async run(args, context) {
    await refreshIfDue(args, context);
    return changesOrThrow(await upgradePackages(args, context));
  },
});

export const refresh_db = defineFunction({
  summary: "Refresh the package index.",
  effect: "idempotent",
  args: {
    ...{ cache_valid_time: arg.repoOptions.cache_valid_time },
    failhard: optional(flag("apt: fail if any repository cannot be reached."), false),
    fromrepo: arg.fromrepo,
    ...arg.repoOptions,
  },
  run: refreshIndex,
});

export const autoremove = defineFunction({
  summary: "Remove the packages that were installed for others, which no longer need them.",
  args: {
    list_only: optional(flag("Only list them."), false),
    purge: optional(flag("Remove their configuration files too."), false),
  },
  async run({ list_only, purge }, context) {
    // apk removes them as it goes.
    const names = ((await managerOf(context).unneeded?.(context)) ?? []).sort();
    if (list_only) return names;
    return changesOrThrow(await removePackages(new Map(names.map((name) => [name, undefined])), { purge }, context));
  },
});

const holdArguments = { ...arg.packageNames, sources: arg.sources, normalize: arg.normalize };

const holding = (held: boolean, summary: string): FunctionDefinition<typeof holdArguments> =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: holdArguments,
    async run(args, context) {
      const names = [...wantedBy({ ...args, pkgs: args.pkgs ?? args.sources }, context).keys()];
      return holdResults(names, held, await setHolds(names, held, context));
    },
  });

export const hold = holding(true, "Keep packages from being upgraded or removed.");
export const unhold = holding(false, "Release held packages.");
