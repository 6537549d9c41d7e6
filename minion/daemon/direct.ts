// `minion call` has a link of its own. It only asks, so the daemon's link and jobs are not disturbed.
import { UserError } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { completeRequest } from "../../shared/pillar/request.ts";
import { asker } from "../../shared/protocol/methods.ts";
import type { Dict } from "../../shared/values/value.ts";
import { type ContextParts, freshGrains } from "../context.ts";
import { loadIdentity } from "./identity.ts";
import type { AskMaster } from "./link.ts";
import { describeStatus, greetMasterOnce } from "./masters.ts";
import { remoteContext, type Uplink } from "./remote.ts";

export async function connectDirectly(
  parts: ContextParts & { grains: Dict },
): Promise<[WritingContext, close: () => void]> {
  const { config, grains } = parts;
  loadIdentity(config);
  const greeted = await greetMasterOnce(config).catch((error) => {
    throw error instanceof UserError ? new UserError(`${error.message} To work with no master, add --local.`) : error;
  });
  if (greeted.status !== "accepted") {
    greeted.peer.close();
    throw new UserError(describeStatus(greeted));
  }
  const ask: AskMaster = asker(greeted.peer);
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
  return [context, () => greeted.peer.close()];
}
