import os from "node:os";
import { type Config, grainsFile, ownFolder } from "../../shared/config/config.ts";
import { loadConfig, readMapping } from "../../shared/config/load.ts";
import { UserError } from "../../shared/errors.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { merge } from "../../shared/values/merge.ts";
import { str } from "../../shared/values/repr.ts";
import { clone, type Dict, isDict, toDict } from "../../shared/values/value.ts";
import { proxyGrains } from "../proxy/grains.ts";
import { distributionGrains } from "./distribution.ts";
import { grainsOptions } from "./grains.options.ts";
import { hardwareGrains } from "./hardware.ts";
import { networkGrains } from "./network.ts";
import { softwareGrains, VERSION_GRAINS } from "./software.ts";
import { Remembered, textOf } from "./system.ts";

/** The low 31 bits of the id's SHA-256. MySQL replicas use it, so it must stay what Salt gave them. */
function serverId(id: string): number {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(id).digest().readUInt32BE(28) & 0x7fffffff;
}

/** What the machine says of itself. `isFresh` asks again what is otherwise remembered, such as DNS. */
export function coreGrains(config: Config, isFresh = false): Dict {
  const { enable_fqdns_grains } = grainsOptions.read(config);
  const remembered = Remembered.in(ownFolder(config, "cache"), isFresh);
  const identity = {
    id: config.id,
    master: config.written.get("master") ?? "salt",
    server_id: remembered.get("server_id", config.id, () => serverId(config.id)),
  };
  const all = config.isProxy
    ? proxyGrains(config, toDict({ ...identity, ...VERSION_GRAINS }))
    : toDict({
        ...identity,
        ...softwareGrains(remembered),
        ...distributionGrains(textOf, os.machine()),
        ...hardwareGrains(),
        ...networkGrains(enable_fqdns_grains, remembered),
      });
  return withoutBlacklisted(config, all);
}

export function withoutBlacklisted(config: Config, grains: Dict): Dict {
  const { grains_blacklist } = grainsOptions.read(config);
  return new Map([...grains].filter(([name]) => !grains_blacklist.some((pattern) => fnmatch(str(name), pattern))));
}

/** Each layer over the one before. */
export function layGrains(config: Config, layers: readonly Dict[]): Dict {
  const copies = layers.map(clone);
  if (!grainsOptions.read(config).grains_deep_merge) return new Map(copies.flatMap((layer) => [...layer]));
  return copies.reduce((below, over) => merge(below, over, { strategy: "recurse" }));
}

/** Lays over `core` the custom grains, then the `grains` file, then the `grains` option. */
export function withStaticGrains(config: Config, core: Dict, custom: Dict = new Map()): Dict {
  const option = config.written.get("grains") ?? new Map();
  if (!isDict(option)) throw new UserError("The option 'grains' must be a mapping.", config.places.get("grains"));
  return layGrains(config, [core, custom, readMapping(grainsFile(config)), option]);
}

export const loadGrains = (config: Config): Dict => withStaticGrains(config, coreGrains(config));

/** For a refresh, which also sees a `grains` option that was edited since the start. */
export function reloadGrains(config: Config, core = coreGrains(config), custom?: Dict): Dict {
  const overrides = { [config.isProxy ? "proxyid" : "id"]: config.id };
  const { written } = loadConfig(config.role, { directory: config.directory, overrides });
  return withStaticGrains({ ...config, written }, core, custom);
}
