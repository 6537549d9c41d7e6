// Reads Salt's configuration folder: the main file, what it includes, and the command line's options over them.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { codeOf, type Place, UserError } from "../errors.ts";
import type { Keywords } from "../functions/call.ts";
import { readIfThere } from "../host/atomic.ts";
import { expandGlob } from "../host/glob.ts";
import { decodeText } from "../host/text.ts";
import { loadYaml } from "../render/yaml/load.ts";
import { merge } from "../values/merge.ts";
import { str } from "../values/repr.ts";
import { asList, type Dict, isDict, toDict, typeName, type Value } from "../values/value.ts";
import type { Config, OptionGroup } from "./config.ts";
import { generalOptions } from "./core.options.ts";
import { findId } from "./identity.ts";

export interface LoadOptions {
  /** By default SALT_CONFIG_DIR, else /etc/salt. */
  readonly directory?: string;
  readonly overrides?: Keywords;
  /** The program's `optionGroups`. */
  readonly groups?: readonly OptionGroup[];
}

function readText(file: string): string {
  try {
    return decodeText(readIfThere(file) ?? Buffer.alloc(0), file);
  } catch (error) {
    if (codeOf(error) === "EACCES")
      throw new UserError("You may not read this file. Run as its owner or root.", { file });
    if (codeOf(error) === "EISDIR") throw new UserError("This is a folder, and should be a YAML file.", { file });
    throw error;
  }
}

/** A YAML file that holds a mapping. One that is missing or empty holds nothing. */
export function readMapping(file: string, places?: Map<string, Place>): Dict {
  const text = readText(file);
  const value = text.trim() ? loadYaml(text, { file }) : null;
  if (value === null) return new Map();
  if (!isDict(value)) throw new UserError(`It must hold 'name: value' lines, not a ${typeName(value)}.`, { file });
  if (!places) return value;
  for (const key of value.keys()) places.set(str(key), { file });
  text.split("\n").forEach((line, index) => {
    const key = /^["']?([\w.-]+)["']?\s*:/.exec(line)?.[1];
    if (key && value.has(key)) places.set(key, { file, line: index + 1 });
  });
  return value;
}

/** Included files merge deeply with each other, lists too. Together they replace whole options of their includer. */
function readIncluded(patterns: Value | undefined, from: readonly string[], places: Map<string, Place>): Dict {
  const folder = path.dirname(from.at(-1) ?? "");
  const files = asList(patterns).flatMap((one) =>
    expandGlob(path.resolve(folder, str(one).replace(/^~(?=\/)/, os.homedir))),
  );
  let all: Dict = new Map();
  for (const file of files) {
    if (from.includes(file) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) continue;
    const own = readMapping(file, places);
    const whole = new Map([...own, ...readIncluded(own.get("include"), [...from, file], places)]);
    all = merge(all, whole, { strategy: "recurse", mergeLists: true });
  }
  return all;
}

/** The folder, in the configuration folder, whose options only Saltern reads. They win over all that Salt reads too. */
export const OWN_OPTIONS_FOLDER = "saltern.d";

/** A name that ends in `.minion.conf` or `-minion.conf` is for the minion alone, and likewise for the others. */
function readOwnOptions(reader: string, file: string, shared: Dict, places: Map<string, Place>): Dict {
  const other = new RegExp(`[-.](?!${reader})(master|minion|proxy)\\.conf$`);
  const files = expandGlob(path.join(path.dirname(file), OWN_OPTIONS_FOLDER, "*.conf"));
  const own: Dict = new Map();
  for (const name of files.filter((one) => !other.test(one))) {
    for (const [key, value] of readIncluded(name, [file], places)) {
      const under = own.get(key) ?? shared.get(key);
      own.set(key, key === "grains" && isDict(under) && isDict(value) ? new Map([...under, ...value]) : value);
    }
  }
  return own;
}

export const DEFAULT_CONFIG_FOLDER = "/etc/salt";

export const configFolder = (given?: string): string =>
  path.resolve(given || process.env.SALT_CONFIG_DIR || DEFAULT_CONFIG_FOLDER);

/** The id names folders, so it is checked before any is read. */
function proxyIdIn(overrides: Dict): string | undefined {
  const id = overrides.has("proxyid") ? str(overrides.get("proxyid") ?? null) : undefined;
  if (id === undefined || /^[^./*?[][^/*?[]*$/.test(id)) return id;
  throw new UserError(
    `'${id}' cannot be a proxy's id. It may hold no slash or glob sign, and may not start with a dot.`,
  );
}

/** With `proxyid` among the overrides, either program gets that proxy minion's configuration. */
export function loadConfig(program: Config["role"], options: LoadOptions = {}): Config {
  const directory = configFolder(options.directory);
  const isNamed = options.directory || process.env.SALT_CONFIG_DIR;
  if (isNamed && !fs.statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`There is no configuration folder ${directory}. Check -c and SALT_CONFIG_DIR.`);
  }
  const overrides = toDict(options.overrides);
  const proxy = proxyIdIn(overrides);
  const [role, reader] = proxy ? (["minion", "proxy"] as const) : [program, program];
  if (proxy) overrides.set("id", proxy);
  const file = path.join(directory, reader);
  const places = new Map<string, Place>();
  const main = readMapping(file, places);
  const shared: Dict = new Map([
    ...main,
    ...readIncluded(main.get("default_include") ?? `${reader}.d/*.conf`, [file], places),
    ...readIncluded(main.get("include"), [file], places),
    ...readIncluded(proxy ? `proxy.d/${proxy}/*.conf` : [], [file], places),
  ]);
  const written: Dict = new Map([...shared, ...readOwnOptions(reader, file, shared, places), ...overrides]);
  for (const key of overrides.keys()) places.delete(str(key));
  const draft: Config = { role, id: "", directory, root: "/", written, places, groups: options.groups };
  const rooted = { ...draft, root: path.resolve(generalOptions.read(draft).root_dir) };
  return { ...rooted, id: findId(rooted), ...(proxy ? { isProxy: true } : {}) };
}
