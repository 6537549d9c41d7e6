// Salt's cloud configuration: `cloud`, `cloud.providers` and `cloud.profiles`, each with its folder of `*.conf` files.
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { readMapping } from "../../shared/config/load.ts";
import { type Place, UserError } from "../../shared/errors.ts";
import { expandGlob } from "../../shared/host/glob.ts";
import { merge } from "../../shared/values/merge.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { str } from "../../shared/values/repr.ts";
import { asList, type Dict, isDict } from "../../shared/values/value.ts";

export interface Entry {
  readonly name: string;
  /** With what it `extends` beneath it. */
  readonly settings: Dict;
  readonly place?: Place;
}

function readFiles(config: Config, file: string, folder: string, places?: Map<string, Place>): Dict {
  const files = [path.join(config.directory, file), ...expandGlob(path.join(config.directory, folder, "*.conf"))];
  return files.reduce<Dict>((all, one) => merge(all, readMapping(one, places), { strategy: "recurse" }), new Map());
}

/** The file `cloud`: defaults for every provider and profile. */
export const readCloudDefaults = (config: Config): Dict => readFiles(config, "cloud", "cloud.conf.d");

function extended(entry: Entry, all: ReadonlyMap<string, Entry>, chain: readonly string[]): Dict {
  const own = new Map(entry.settings);
  if (!own.delete("extends")) return own;
  const [name = ""] = str(entry.settings.get("extends") ?? null).split(":");
  const base = all.get(name);
  if (!base) {
    const reason = `'${entry.name}' extends '${name}', which is not defined.${didYouMean(name, all.keys())}`;
    throw new UserError(reason, entry.place);
  }
  if (chain.includes(name)) throw new UserError(`${[...chain, name].join(" extends ")}, in a circle.`, entry.place);
  return merge(extended(base, all, [...chain, name]), own, { strategy: "recurse" });
}

/** The providers or the profiles, by name. Those under the same word in the file `cloud` count too. */
export function readEntries(config: Config, what: "providers" | "profiles"): Map<string, Entry> {
  const places = new Map<string, Place>();
  const inline = readCloudDefaults(config).get(what);
  const written = [...(isDict(inline) ? inline : []), ...readFiles(config, `cloud.${what}`, `cloud.${what}.d`, places)];
  const all = new Map<string, Entry>();
  for (const [key, value] of written) {
    const name = str(key);
    const [settings, surplus] = asList(value);
    if (!isDict(settings) || surplus !== undefined) {
      throw new UserError(`'${name}' must hold one mapping of 'setting: value' lines.`, places.get(name));
    }
    all.set(name, { name, settings, place: places.get(name) });
  }
  return new Map([...all].map(([name, entry]) => [name, { ...entry, settings: extended(entry, all, [name]) }]));
}
