// `minion call` has a link of its own. It only asks, so the daemon's link and jobs are not disturbed.
import type { WritingContext } from "../../shared/functions/context.ts";
import { completeRequest } from "../../shared/pillar/request.ts";
import { asker } from "../../shared/protocol/methods.ts";
import type { Dict } from "../../shared/values/value.ts";
import { type ContextParts, freshGrains } from "../context.ts";
import { DirectLink } from "./direct-link.ts";
import { loadIdentity } from "./identity.ts";
import type { AskMaster } from "./link.ts";
import { remoteContext, type Uplink } from "./remote.ts";

export async function connectDirectly(
  parts: ContextParts & { grains: Dict },
): Promise<[WritingContext, close: () => void]> {
  const { config, grains } = parts;
  loadIdentity(config);
  const link = await DirectLink.open(config);
  const ask: AskMaster = asker(link);
  const uplink: Uplink = {
    ask,
    pillar: () => ask("pillar", { grains, ...completeRequest(config) }),
    refreshPillar: () => ask("pillar", { grains, ...completeRequest(config), inForce: true }),
    async refreshGrains() {
      const fresh = await freshGrains(context);
      await ask("grains", { grains: fresh });
      return fresh;
    },
  };
  const context = remoteContext(uplink, parts);
  return [context, () => link.close()];
}
