import type { Config } from "../../shared/config/config.ts";
import { asker } from "../../shared/protocol/methods.ts";
import type { Peer } from "../../shared/protocol/peer.ts";
import type { Dict } from "../../shared/values/value.ts";
import { remoteContext, type Uplink } from "../daemon/remote.ts";
import { loadGrains } from "../grains/load.ts";
import { RunningJob } from "../job.ts";
import { survey } from "./survey.ts";

/** For a daemon whose link is not yet open to jobs. `daemon` passes every request on to the master. */
export async function surveyForDaemon(config: Config, daemon: Peer, pillar: Dict): Promise<void> {
  const grains = loadGrains(config);
  const known = async (): Promise<Dict> => pillar;
  const uplink: Uplink = { ask: asker(daemon), pillar: known, refreshPillar: known, refreshGrains: async () => grains };
  const job = new RunningJob();
  const context = remoteContext(uplink, { config, grains, job });
  await survey(context).finally(() => job.finish(context.log));
}
