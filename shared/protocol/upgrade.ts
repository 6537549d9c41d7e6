// What the function `minion.upgrade` and the runner of that name have in common.
import { flag, kind, optional, text } from "../functions/args.ts";

const limit = kind("from 1 to 3600 seconds", (value) =>
  Number(value) >= 1 && Number(value) <= 3600 ? Number(value) : undefined,
);

export const UPGRADE_ARGS = {
  source: optional(text("A `salt://` file. By default the master's own single-file minion (option `minion_binary`).")),
  sha256: optional(text("The SHA-256 that the binary must have.")),
  connect_timeout: optional(limit("Seconds that the new binary has to connect, before it is rolled back."), 60),
  test: optional(flag("Only say what would be done."), false),
};

/** A minion fires it once an upgrade has ended, with `jid`, `result`, `comment`, `version` and `sha256`. */
export const upgradeTag = (id: string): string => `salt/minion/${id}/upgrade`;
