// The context of a job that has a master, whichever way leads there.
import { ownFolder } from "../../shared/config/config.ts";
import type { PillarSource, WritingContext } from "../../shared/functions/context.ts";
import { completeRequest } from "../../shared/pillar/request.ts";
import { type Dict, toValue, type Value } from "../../shared/values/value.ts";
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
  /** Absent where there may be no daemon. */
  fireLocally?(tag: string, data: Value): Promise<void>;
}

function remotePillar(uplink: Uplink, { config, grains }: ContextParts): PillarSource {
  let inForce: Promise<Dict> | undefined;
  return {
    current: () => (inForce ??= uplink.pillar()),
    refresh: () => (inForce = uplink.refreshPillar()),
    compile: (request) => uplink.ask("pillar", { ...completeRequest(config, request), grains }),
  };
}

export function remoteContext(uplink: Uplink, parts: ContextParts & { readonly grains: Dict }): WritingContext {
  const { config, grains } = parts;
  if (config.written.get("master_type") === "disable") {
    const alone = createContext(parts);
    const fireEvent: WritingContext["fireEvent"] = async (tag, data, where) =>
      where === "local" ? uplink.fireLocally?.(tag, toValue(data)) : alone.fireEvent(tag, data, where);
    return { ...alone, fireEvent };
  }
  const cache = `${ownFolder(config, "cache")}/files`;
  const served = {
    pillar: remotePillar(uplink, parts),
    files: lazyFiles(async () => (await import("./remote-files.ts")).remoteFiles(uplink.ask, cache)),
  };
  return createContext({
    ...parts,
    ...(linkOptions.read(config).file_client === "remote" ? served : {}),
    labels: () => uplink.ask("labels", {}),
    upstream: {
      ask: (method, params, options) =>
        uplink.ask(options?.repeatable ? "askRepeatably" : "ask", { method, params: toValue(params) }),
    },
    refreshGrains: async () => refill(grains, await uplink.refreshGrains()),
    async fireEvent(tag, data, where = "master") {
      if (where === "master") await uplink.ask("event", { tag, data: toValue(data), user: parts.job?.user });
      else await uplink.fireLocally?.(tag, toValue(data));
    },
  });
}
