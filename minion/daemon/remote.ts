// The context of a job that has a master, whichever way leads there.
import path from "node:path";
import { ownFolder } from "../../shared/config/config.ts";
import type { PillarSource, WritingContext } from "../../shared/functions/context.ts";
import { type Dict, toValue } from "../../shared/values/value.ts";
import { type ContextParts, createContext, lazyFiles, refill } from "../context.ts";
import { linkOptions } from "../minion.options.ts";
import type { AskMaster } from "./link.ts";

export interface Uplink {
  readonly ask: AskMaster;
  /** The pillar in force. */
  pillar(): Promise<Dict>;
  /** Each of these two has reached the master's cache when it returns. */
  refreshPillar(): Promise<Dict>;
  refreshGrains(): Promise<Dict>;
}

function remotePillar(uplink: Uplink, { config, grains }: ContextParts): PillarSource {
  let inForce: Promise<Dict> | undefined;
  return {
    current: () => (inForce ??= uplink.pillar()),
    refresh: () => (inForce = uplink.refreshPillar()),
    compile: (request = {}) =>
      uplink.ask("pillar", { ...request, pillarenv: request.pillarenv ?? pillarenvOf(config), grains }),
  };
}

/** The pillar environment that this minion's own options ask for. */
export function pillarenvOf({ written }: ContextParts["config"]): string | undefined {
  const name =
    written.get("pillarenv") ?? (written.get("pillarenv_from_saltenv") === true ? written.get("saltenv") : null);
  return typeof name === "string" ? name : undefined;
}

export function remoteContext(uplink: Uplink, parts: ContextParts & { readonly grains: Dict }): WritingContext {
  const { config, grains } = parts;
  const cache = path.join(ownFolder(config, "cache"), "files");
  const served = {
    pillar: remotePillar(uplink, parts),
    files: lazyFiles(async () => (await import("./remote-files.ts")).remoteFiles(uplink.ask, cache)),
  };
  const context = createContext({
    ...parts,
    ...(linkOptions.read(config).file_client === "remote" ? served : {}),
    upstream: { ask: (method, params) => uplink.ask("ask", { method, params: toValue(params) }) },
    refreshGrains: async () => refill(grains, await uplink.refreshGrains()),
    async fireEvent(tag, data, where = "master") {
      if (where === "master") await uplink.ask("event", { tag, data: toValue(data) });
      else context.log.debug(`Nothing listens for the local event ${tag}.`);
    },
  });
  return context;
}
