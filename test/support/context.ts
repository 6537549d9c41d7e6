import fs from "node:fs";
import path from "node:path";
import { createContext, refill } from "../../minion/context.ts";
import { customGrains } from "../../minion/grains/custom.ts";
import { coreGrains, reloadGrains } from "../../minion/grains/load.ts";
import { optionGroups } from "../../minion/options.generated.ts";
import { loadConfig } from "../../shared/config/load.ts";
import type { Keywords } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Exec } from "../../shared/host/exec.ts";
import { createLogger } from "../../shared/host/log.ts";
import { merge } from "../../shared/values/merge.ts";
import { type Dict, toDict, type Value } from "../../shared/values/value.ts";
import { scratch } from "./scratch.ts";

export interface TestSite {
  /** The file root: `{ "app/init.sls": "..." }` is `salt://app/init.sls`. */
  readonly files?: Record<string, string | Uint8Array>;
  /** The pillar, as data. Without it, the pillar is compiled from `pillarFiles`. */
  readonly pillar?: Keywords;
  readonly pillarFiles?: Record<string, string>;
  /** Laid over this machine's core grains. */
  readonly grains?: Keywords;
  readonly options?: Keywords;
  readonly exec?: Exec;
}

export interface TestContext extends WritingContext {
  /** Holds etc/, salt/, pillar/, run/ and an empty out/. It is removed when the test ends. */
  readonly root: string;
  /** Each as `level: message`. */
  readonly logged: string[];
  readonly events: { tag: string; data: Value; where: string }[];
}

let core: Dict | undefined;

const below = (folder: string, files: TestSite["files"] = {}) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

/** A masterless minion, `node1`, in this process. Call it inside a test. */
export function testContext(site: TestSite = {}): TestContext {
  const root = scratch({ "etc/minion": "", ...below("salt", site.files), ...below("pillar", site.pillarFiles) });
  for (const folder of ["salt", "pillar", "out"]) fs.mkdirSync(path.join(root, folder), { recursive: true });
  const usual = {
    id: "node1",
    root_dir: `${root}/run`,
    master: "127.0.0.1",
    file_client: "local",
    enable_fqdns_grains: false,
    file_roots: { base: [`${root}/salt`] },
    pillar_roots: { base: [`${root}/pillar`] },
  };
  const overrides = new Map([...toDict(usual), ...toDict(site.options)]);
  const config = loadConfig("minion", { directory: `${root}/etc`, overrides, groups: optionGroups });
  core ??= coreGrains(config);
  const own = new Map([...core, ["id", config.id], ...toDict(overrides.get("grains") as Dict), ...toDict(site.grains)]);
  const grains = reloadGrains(config, own);
  const [logged, events]: [string[], TestContext["events"]] = [[], []];
  const fixed = toDict(site.pillar);
  const context: WritingContext = createContext({
    config,
    grains,
    exec: site.exec,
    log: createLogger("all", (level, message) => logged.push(`${level}: ${message}`)),
    pillar: site.pillar && {
      current: async () => fixed,
      refresh: async () => fixed,
      compile: async (request) => merge(fixed, request?.override ?? new Map()),
    },
    refreshGrains: async () => refill(grains, reloadGrains(config, own, await customGrains(context, own))),
    fireEvent: async (tag, data, where = "master") =>
      void events.push({ tag, data: toDict({ data }).get("data") ?? null, where }),
  });
  return Object.assign(context, { root, logged, events });
}
