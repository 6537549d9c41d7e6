// The options that `minion install` writes. A second run keeps those that it is not given.
import path from "node:path";
import { splitKeyword } from "../../shared/cli/arguments.ts";
import { ExitError, type Flags, USAGE } from "../../shared/cli/command.ts";
import { OWN_OPTIONS_FOLDER, readMapping } from "../../shared/config/load.ts";
import { dumpYaml } from "../../shared/render/yaml/dump.ts";
import { type Dict, isDict, type Value } from "../../shared/values/value.ts";
import type { INSTALL_FLAGS } from "./commands.ts";

export const settingsFile = (directory: string): string =>
  path.join(directory, OWN_OPTIONS_FOLDER, "install.minion.conf");

function readFingerprint(written: string): string {
  const digits = written.toLowerCase().replace(/[:\s]/g, "");
  if (/^[\da-f]{64}$/.test(digits)) return digits.replace(/..(?!$)/g, "$&:");
  const where = "On the master, 'master keys finger master.pub' shows it.";
  throw new ExitError(`--fingerprint must be 64 hexadecimal digits, not '${written}'. ${where}`, USAGE);
}

const oneOrAll = (values: Value[]): Value => (values.length === 1 ? (values[0] as Value) : values);

/** A name that is given several times makes a list. */
function readGrains(words: readonly string[]): [string, Value][] {
  const grains = new Map<string, Value[]>();
  for (const word of words) {
    const [name, value = null] = splitKeyword(word) ?? [];
    if (name === undefined) throw new ExitError(`--grain must be NAME=VALUE, not '${word}'.`, USAGE);
    grains.set(name, [...(grains.get(name) ?? []), value]);
  }
  return [...grains].map(([name, values]) => [name, oneOrAll(values)]);
}

export function settingsFor(directory: string, flags: Flags<typeof INSTALL_FLAGS>): Dict {
  const settings = readMapping(settingsFile(directory));
  // The port and the fingerprint are always written, because those in the files that Salt reads are its own master's.
  if (flags.master.length) settings.set("master", oneOrAll(flags.master)).set("master_port", 4506);
  if (flags.fingerprint.length) settings.set("master_finger", oneOrAll(flags.fingerprint.map(readFingerprint)));
  if (!settings.has("master") || !settings.has("master_finger")) {
    throw new ExitError("Give --master and --fingerprint. On the master, 'master keys token' prints both.", USAGE);
  }
  if (flags.id !== undefined) settings.set("id", flags.id);
  const earlier = settings.get("grains");
  if (flags.grain.length)
    settings.set("grains", new Map([...(isDict(earlier) ? earlier : []), ...readGrains(flags.grain)]));
  return settings;
}

export const settingsText = (settings: Dict): string =>
  `# Written by 'minion install'. Salt's own minion does not read this folder.\n${dumpYaml(settings, { style: "block" })}`;
