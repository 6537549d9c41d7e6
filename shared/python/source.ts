import type { Config } from "../config/config.ts";
import type { Source } from "../custom/language.ts";
import { foldersOf } from "../custom/sources.ts";

/** A Python file, with the folders that its imports are looked for in. */
export interface Located extends Omit<Source, "utils"> {
  readonly path: readonly string[];
}

/** States import from `_modules` too: that works in Salt, where all kinds share one `sys.modules`. */
export function locate({ kind, name, file, folders, utils, version }: Source, config: Config): Located {
  const path = [...new Set([...utils, ...folders, ...foldersOf(config, "modules")])];
  return { kind, name, file, folders, version, path };
}

/** These keep their globals from one job to the next, so each has an interpreter to itself. */
export const isLasting = ({ kind }: Located): boolean => kind === "beacons" || kind === "proxy";

/** For each definition that stands for a Python function: its file, and its name there. */
export const origins = new WeakMap<object, readonly [Located, string]>();
