import type { Config } from "../../../shared/config/config.ts";
import type { Dict } from "../../../shared/values/value.ts";

export interface Attempt {
  readonly username: string;
  /** Never empty. */
  readonly password: string;
  readonly address: string;
  /** Whether some `group%` has permissions. If not, groups need not be looked up. */
  readonly needsGroups: boolean;
}

/** Gives the user's groups, or nothing if the name or the password is wrong. What it throws is for the log alone. */
export type Check = (attempt: Attempt) => Promise<readonly string[] | undefined>;

/** `settings` are the keys of its block in `external_auth` that start with `^`. It throws if it is set up wrongly. */
export type Backend = (config: Config, settings: Dict) => Check;
