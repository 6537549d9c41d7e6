// Which master this minion trusts. A master's new key is signed by its old one, so trust follows a rotation, and an
// old key counts for nothing once its successor has been seen.
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { readIfThere, replaceFile } from "../../shared/host/atomic.ts";
import { linkOptions } from "../minion.options.ts";

/** Its first line is the fingerprint that was last trusted. Each further one is a retired key's, and its successor's. */
export const pinFile = (config: Config): string => path.join(ownFolder(config, "keys"), "master.finger");

/** A master whose key is not the trusted one. */
export class WrongMasterError extends UserError {}

const digits = (fingerprint: string): string => fingerprint.toLowerCase().replace(/[:\s]/g, "");

function readPin(config: Config): { pinned?: string; successors: Map<string, string> } {
  const [first, ...rest] = (readIfThere(pinFile(config))?.toString() ?? "").trim().split(/\s*\n\s*/);
  return { pinned: first || undefined, successors: new Map(rest.map((line) => line.split(" ") as [string, string])) };
}

export const pinnedMaster = (config: Config): string | undefined => readPin(config).pinned;

/** The fingerprints in the option `master_finger`. */
export const namedMasters = (config: Config): string[] => linkOptions.read(config).master_finger?.filter(Boolean) ?? [];

function latest(key: string, successors: ReadonlyMap<string, string>): string {
  let found = key;
  for (let steps = successors.size; steps > 0; steps--) found = successors.get(found) ?? found;
  return found;
}

/**
 * Throws unless `shown`, or one of the `earlier` keys that vouch for it, is trusted: in `master_finger` or, without that
 * option, the first that was ever seen. Gives the keys from `shown` back to the trusted one.
 */
export function checkMaster(config: Config, shown: string, earlier: readonly string[] = []): string[] {
  const { pinned, successors } = readPin(config);
  const named = namedMasters(config).map(digits);
  const trusted = named.length ? named.map((key) => latest(key, successors)) : [digits(pinned ?? shown)];
  const lineage = [shown, ...earlier].map(digits);
  const found = lineage.findIndex((key) => trusted.includes(key));
  if (found >= 0) return lineage.slice(0, found + 1);
  const refusal = (why: string): UserError => new WrongMasterError(`Its fingerprint is ${shown}, ${why}`);
  if (lineage.some((key) => successors.has(key))) {
    const remedy = `If the master was restored from an older backup, remove ${pinFile(config)}.`;
    throw refusal(`which rests on a key that the master has since replaced. ${remedy}`);
  }
  if (named.length) throw refusal("which is not the one in the option master_finger.");
  const remedy = `If the master's key was changed on purpose, set master_finger or remove ${pinFile(config)}.`;
  throw refusal(`but this minion trusts ${pinned}. ${remedy}`);
}

/** `checkMaster`, and then remembers what was seen. */
export function trustMaster(config: Config, shown: string, earlier: readonly string[] = []): void {
  const lineage = checkMaster(config, shown, earlier);
  const { pinned, successors } = readPin(config);
  if (pinned === shown && lineage.length === 1) return;
  lineage.reduce((newer, older) => {
    successors.set(older, newer);
    return older;
  });
  const lines = [shown, ...[...successors].map((pair) => pair.join(" "))];
  replaceFile(pinFile(config), `${lines.join("\n")}\n`, { mode: 0o600, sync: true, makeFolders: true });
}
