// What a running daemon makes of its configuration when it is read again.
import { DEFAULT_LIMITS } from "../limits.ts";
import { equal } from "../values/value.ts";
import type { Config } from "./config.ts";
import { checkLogMove } from "./logging.ts";

export interface Reloaded {
  readonly config: Config;
  /** Names the options that were changed and keep their old values, if there are any. */
  readonly warning?: string;
}

/** Throws if any option is bad, also one that would only be read later. */
export function readEveryOption(config: Config): void {
  for (const group of config.groups ?? []) if (group.roles.includes(config.role)) group.read(config);
}

/** `fresh`, but with `root_dir`, the limits and the options in `fixed` as they are `now`. Throws if it cannot be used. */
export function reloaded(now: Config, fresh: Config, fixed: readonly string[] = []): Reloaded {
  readEveryOption(fresh);
  const held = ["root_dir", ...Object.keys(DEFAULT_LIMITS), ...fixed].filter(
    (name) => !equal(now.written.get(name) ?? null, fresh.written.get(name) ?? null),
  );
  const written = new Map(fresh.written);
  for (const name of held) {
    const value = now.written.get(name);
    if (value === undefined) written.delete(name);
    else written.set(name, value);
  }
  const id = fixed.includes("id") ? now.id : fresh.id;
  const config = { ...fresh, written, id, root: now.root, stderrFile: now.stderrFile };
  checkLogMove(now, config);
  return { config, warning: held.length ? `These options change only at a restart: ${held.join(", ")}.` : undefined };
}
