import fs from "node:fs";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Ask } from "../../shared/protocol/methods.ts";
import { type Dict, toValue } from "../../shared/values/value.ts";
import { type ContextParts, createContext } from "../context.ts";
import type { TO_DAEMON } from "../daemon/local.ts";
import { linkOptions } from "../minion.options.ts";
import { socketFile } from "../running.ts";

/** Refreshes and local events in this process are passed on to the daemon, if one runs. */
function tellingDaemon(context: WritingContext): WritingContext {
  const { config, pillar } = context;
  async function tell(work: (ask: Ask<typeof TO_DAEMON>) => Promise<unknown>): Promise<void> {
    if (fs.existsSync(socketFile(config))) await (await import("../daemon/socket.ts")).withDaemon(config, work);
  }
  async function refresh(): Promise<Dict> {
    const fresh = await pillar.refresh();
    await tell((ask) => ask("refreshPillar", { ifLinked: true }));
    return fresh;
  }
  return {
    ...context,
    pillar: { ...pillar, refresh },
    refreshGrains: () => context.refreshGrains().then(() => tell((ask) => ask("refreshGrains", { ifLinked: true }))),
    fireEvent: (tag, data, where) =>
      where === "local" ? tell((ask) => ask("event", { tag, data: toValue(data) })) : context.fireEvent(tag, data),
  };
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
