// `sdb://PROFILE/KEY`: a value that is kept outside the configuration.
import fs from "node:fs";
import { readMapping } from "../../../shared/config/load.ts";
import { UserError } from "../../../shared/errors.ts";
import { dict, flag, listOf, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { MERGE_STRATEGIES, merge } from "../../../shared/values/merge.ts";
import { lookupOr } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { clone, type Dict, isDict, type Value } from "../../../shared/values/value.ts";

const yamlProfile = {
  driver: text(),
  files: listOf(text()),
  merge: optional(dict(), new Map()),
  gpg: optional(flag()),
};
const mergeSettings = { strategy: optional(oneOf(MERGE_STRATEGIES)), merge_lists: optional(flag()) };

async function fromYaml(context: Context, name: string, profile: Dict, key: string): Promise<Value> {
  const settings = bind(`The sdb profile '${name}'`, { args: yamlProfile }, [], profile);
  const { strategy, merge_lists } = bind(`The sdb profile '${name}'`, { args: mergeSettings }, [], settings.merge);
  let data: Dict = new Map();
  for (const file of settings.files) {
    if (!fs.existsSync(file)) context.log.error(`The file ${file} of the sdb profile '${name}' does not exist.`);
    data = merge(data, readMapping(file), { strategy, mergeLists: merge_lists });
  }
  const value = lookupOr(data, key, null);
  if (!settings.gpg) return value;
  const { decryptData } = await import("../../../shared/render/pipeline.ts");
  return decryptData(context, "gpg", clone(value), `sdb://${name}`);
}

/** What an sdb URI stands for. Anything else, and a URI with no profile, stands for itself unless `strict`. */
export async function resolveSdb(context: Context, uri: Value, strict = false): Promise<Value> {
  const [, name, key] = (typeof uri === "string" && /^sdb:\/\/([^/]*)\/(.+)$/s.exec(uri)) || [];
  if (name === undefined || key === undefined) {
    if (strict) throw new UserError("An sdb URI has the form sdb://PROFILE/KEY.");
    return uri;
  }
  // A profile of a minion's making would open the master's files and environment to it.
  const pillar = context.holdsClaims ? undefined : context.pillar;
  const profile = context.config.written.get(name) ?? (await pillar?.current())?.get(name);
  const driver = isDict(profile) ? profile.get("driver") : undefined;
  if (!isDict(profile) || driver === undefined) {
    const lacking = pillar ? "Neither the options nor the pillar hold an" : "The master's options hold no";
    if (strict) throw new UserError(`${lacking} sdb profile '${name}' with a driver.`);
    return uri;
  }
  if (driver === "env") return Object.hasOwn(process.env, key) ? (process.env[key] ?? null) : null;
  if (driver === "yaml") return fromYaml(context, name, profile, key);
  throw new UserError(`The sdb driver '${str(driver)}' is not supported. There are env and yaml.`);
}
