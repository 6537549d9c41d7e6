import { flag, optional, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { fromrepo, type Options, skipVerify, transactionOptions, type Wanted } from "./arguments.ts";
import { installTargets, LATEST, newerVersions, resolve } from "./install.ts";
import { installedNow, managerOf, type Outcome, transact, wantedBy } from "./system.ts";

export const upgradeArguments = {
  dist_upgrade: optional(flag("apt, zypper, apk: let packages be added and removed to make upgrades possible."), false),
  fromrepo,
  skip_verify: skipVerify,
  allow_downgrades: optional(flag("apt: follow a pin to an older version."), false),
  exclude: optional(words("dnf, yum: packages to leave out."), []),
  ...transactionOptions,
};

type Upgrade = Options & { readonly pkgs?: Wanted };

/** The new version of each package that an upgrade would move. Held packages stay where they are. */
export async function pendingUpgrades(options: Upgrade, context: Context): Promise<Map<string, string>> {
  const manager = managerOf(context);
  if (!options.pkgs) return manager.upgrades(options, context);
  const [installed, held = []] = [await installedNow(context), await manager.holds?.list(context)];
  const names = [...wantedBy(options, context).keys()].filter((name) => installed.has(name) && !held.includes(name));
  return newerVersions(names, options, context);
}

export async function upgradePackages(options: Upgrade, context: Context): Promise<Outcome> {
  if (!options.pkgs) return transact(context, (manager) => manager.upgrade(options, context));
  const wanted: Wanted = new Map([...(await pendingUpgrades(options, context)).keys()].map((name) => [name, LATEST]));
  return installTargets(await resolve(wanted, options, context), options, context);
}
