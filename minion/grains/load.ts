import os from "node:os";
import path from "node:path";
import { type Config, ownFolder } from "../../shared/config/config.ts";
import { loadConfig, readMapping } from "../../shared/config/load.ts";
import { UserError } from "../../shared/errors.ts";
import { fnmatch } from "../../shared/values/fnmatch.ts";
import { merge } from "../../shared/values/merge.ts";
import { str } from "../../shared/values/repr.ts";
import { clone, type Dict, isDict, toDict } from "../../shared/values/value.ts";
import { distributionGrains } from "./distribution.ts";
import { grainsOptions } from "./grains.options.ts";
import { hardwareGrains } from "./hardware.ts";
import { networkGrains } from "./network.ts";
import { softwareGrains } from "./software.ts";
import { Remembered, textOf } from "./system.ts";

/** The low 31 bits of the id's SHA-256. MySQL replicas use it, so it must stay what Salt gave them. */
function serverId(id: string): number {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(id).digest().readUInt32BE(28) & 0x7fffffff;
}

/** What the machine says of itself. `isFresh` asks again what is otherwise remembered, such as DNS. */
export function coreGrains(config: Config, isFresh = false): Dict {
  const { enable_fqdns_grains, grains_blacklist } = grainsOptions.read(config);
  const remembered = Remembered.in(ownFolder(config, "cache"), isFresh);
  const all = toDict({
    id: config.id,
    master: config.written.get("master") ?? "salt",
    server_id: remembered.get("server_id", config.id, () => serverId(config.id)),
    ...softwareGrains(remembered),
    ...distributionGrains(textOf, os.machine()),
    ...hardwareGrains(),
    ...networkGrains(enable_fqdns_grains, remembered),
  });
  return new Map([...all].filter(([name]) => !grains_blacklist.some((pattern) => fnmatch(str(name), pattern))));
}

/** Lays the `grains` file over `core`, and the `grains` option over both. */
export function withStaticGrains(config: Config, core: Dict): Dict {
  const option = config.written.get("grains") ?? new Map();
  if (!isDict(option)) throw new UserError("The option 'grains' must be a mapping.", config.places.get("grains"));
  const layers = [core, readMapping(path.join(config.directory, "grains")), option].map(clone);
  if (!grainsOptions.read(config).grains_deep_merge) return new Map(layers.flatMap((layer) => [...layer]));
  return layers.reduce((below, over) => merge(below, over, { strategy: "recurse" }));
}

export const loadGrains = (config: Config): Dict => withStaticGrains(config, coreGrains(config));

/** For a refresh, which also sees a `grains` option that was edited since the start. */
export function reloadGrains(config: Config, core = coreGrains(config)): Dict {
  const { written } = loadConfig(config.role, { directory: config.directory, overrides: { id: config.id } });
  return withStaticGrains({ ...config, written }, core);
}
