import type { Context } from "../../../shared/functions/context.ts";
import type { Data } from "../../../shared/values/value.ts";
import type { Options, Wanted } from "./arguments.ts";
import type { Target } from "./managers/manager.ts";
import { inventory, managerOf, type Outcome, transact } from "./system.ts";
import { type Leniency, satisfies } from "./versions.ts";

export type RemoveOptions = Options & Leniency & { readonly purge: boolean };

/** What is there of the unwanted packages. With a condition, each version that meets it. */
export async function present(unwanted: Wanted, options: RemoveOptions, context: Context): Promise<Target[]> {
  const { installed, unfinished, leftovers } = await inventory(context);
  const { compare } = managerOf(context);
  return [...unwanted].flatMap(([name, condition]): Target[] => {
    const versions = installed.get(name) ?? unfinished?.get(name) ?? (options.purge ? leftovers?.get(name) : undefined);
    if (!versions || !condition) return versions ? [{ name }] : [];
    return versions
      .filter((version) => satisfies(version, condition, compare, options))
      .map((version) => ({ name, version }));
  });
}

export async function removePackages(unwanted: Wanted, options: RemoveOptions, context: Context): Promise<Outcome> {
  const targets = await present(unwanted, options, context);
  if (!targets.length) return { changes: new Map(), leftovers: new Map() };
  return transact(context, (manager) => manager.remove(targets, options.purge, options, context));
}

/** On Debian a purge tells apart what was installed and what had left only its configuration. */
export function removalChanges({ changes, leftovers }: Outcome, purge: boolean, context: Context): Data {
  const isSplit = purge && managerOf(context).name === "apt" && changes.size + leftovers.size > 0;
  return isSplit ? { removed: leftovers, installed: changes } : changes;
}
