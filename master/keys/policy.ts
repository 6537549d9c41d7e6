// What the configuration says of a key that no operator has looked at.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import type { Logger } from "../../shared/host/log.ts";
import { decodeText } from "../../shared/host/text.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { keyOptions } from "./keys.options.ts";

export type Policy = (id: string) => "accepted" | "pending" | "rejected";

type Test = (id: string) => boolean;

/** A line is a glob, and also a regular expression if it is a valid one. */
function compileLine(line: string): Test {
  try {
    const regex = compileRegex(line);
    return (id) => fnmatch(id, line) || Boolean(regex.fullmatch(id));
  } catch {
    return (id) => fnmatch(id, line);
  }
}

/** The ids that a file lists. It is read anew when it has changed. */
function idFile({ root }: Config, name: string | undefined, isUsable: (file: string, stat: fs.Stats) => boolean): Test {
  if (!name) return () => false;
  const file = name.startsWith(`${root}/`) ? name : path.join(root, name);
  let known = { stamp: "", tests: [] as Test[] };
  return (id) => {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    if (!stat) return false;
    const stamp = `${stat.ino} ${stat.size} ${stat.mode} ${stat.ctimeMs}`;
    if (known.stamp !== stamp) {
      const lines = isUsable(file, stat) ? decodeText(fs.readFileSync(file), file).split("\n") : [];
      const patterns = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
      known = { stamp, tests: patterns.map(compileLine) };
    }
    return known.tests.some((test) => test(id));
  };
}

export function keyPolicy(config: Config, log: Logger): Policy {
  const { auto_accept, autosign_file, autoreject_file, permissive_pki_access } = keyOptions.read(config);
  const isRejected = idFile(config, autoreject_file, () => true);
  const isSigned = idFile(config, autosign_file, (file, { mode, gid }) => {
    const isOwnGroup = permissive_pki_access && process.getgroups?.().includes(gid);
    if (!(mode & (isOwnGroup ? 0o002 : 0o022))) return true;
    log.warning(`${file} accepts no key while others than its owner may write to it. Run 'chmod go-w' on it.`);
    return false;
  });
  return (id) => {
    if (isRejected(id)) return "rejected";
    return auto_accept || isSigned(id) ? "accepted" : "pending";
  };
}
