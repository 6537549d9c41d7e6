import fs from "node:fs";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Dict } from "../../shared/values/value.ts";
import { type ContextParts, createContext } from "../context.ts";
import { linkOptions } from "../minion.options.ts";
import { socketFile } from "../running.ts";

/** A refresh in this process is passed on to the daemon, if one runs. */
function tellingDaemon(context: WritingContext): WritingContext {
  const { config, pillar } = context;
  async function tell(method: "refreshGrains" | "refreshPillar"): Promise<void> {
    if (!fs.existsSync(socketFile(config))) return;
    await (await import("../daemon/socket.ts")).withDaemon(config, (ask) => ask(method, { ifLinked: true }));
  }
  async function refresh(): Promise<Dict> {
    const fresh = await pillar.refresh();
    await tell("refreshPillar");
    return fresh;
  }
  const refreshGrains = (): Promise<void> => context.refreshGrains().then(() => tell("refreshGrains"));
  return { ...context, pillar: { ...pillar, refresh }, refreshGrains };
}

/** The context of `minion call`, and the way to hang up on its master. */
export async function callContext(
  parts: ContextParts & { grains: Dict },
  isAlone: boolean,
): Promise<[WritingContext, () => void]> {
  const { file_client, use_master_when_local } = linkOptions.read(parts.config);
  const isDisabled = parts.config.written.get("master_type") === "disable";
  if (isAlone || isDisabled || (file_client === "local" && !use_master_when_local)) {
    return [tellingDaemon(createContext(parts)), () => {}];
  }
  const [context, close] = await (await import("../daemon/direct.ts")).connectDirectly(parts);
  return [tellingDaemon(context), close];
}
