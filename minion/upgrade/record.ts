// The one upgrade that is under way, kept on the disk until the master knows how it ended.
// One release writes it and the next reads it, so its fields may be added to and never changed.
import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { replaceFile } from "../../shared/host/atomic.ts";
import { PATIENCE_MS } from "../daemon/local.ts";
import { attempt } from "../grains/system.ts";

const schema = v.looseObject({
  jid: v.string(),
  /** The executable that the service starts. It holds the old binary until the new one has connected. */
  installed: v.string(),
  /** The new binary, alone in a folder beside it. */
  candidate: v.string(),
  sha256: v.string(),
  version: v.string(),
  /** How long the new binary has to connect. */
  seconds: v.number(),
  outcome: v.optional(v.object({ result: v.boolean(), comment: v.string() })),
});

export type Upgrade = v.InferOutput<typeof schema>;

export const recordFile = (config: Config): string => path.join(ownFolder(config, "data"), "upgrade.json");

export const readUpgrade = (config: Config): Upgrade | undefined =>
  attempt(() => v.parse(schema, JSON.parse(fs.readFileSync(recordFile(config), "utf8"))));

/** One whose job died before it could ask for the trial stops counting, in time. */
export function upgradeUnderWay(config: Config): Upgrade | undefined {
  const upgrade = readUpgrade(config);
  if (!upgrade || upgrade.outcome) return undefined;
  const age = Date.now() - fs.statSync(recordFile(config)).mtimeMs;
  return age < PATIENCE_MS + upgrade.seconds * 1000 ? upgrade : undefined;
}

export function writeUpgrade(config: Config, upgrade: Upgrade): void {
  replaceFile(recordFile(config), JSON.stringify(upgrade), { mode: 0o600, sync: true, makeFolders: true });
}

export function discardCandidate(candidate: string): void {
  fs.rmSync(candidate, { force: true });
  attempt(() => fs.rmdirSync(path.dirname(candidate)));
}
