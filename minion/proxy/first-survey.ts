import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import type { Dispatch } from "../../shared/protocol/peer.ts";
import { WorkerPool } from "../../shared/protocol/worker-pool.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { AskMaster } from "../daemon/link.ts";
import { jobOptions } from "../minion.options.ts";
import { proxyOptions } from "./proxy.options.ts";

/** Has a worker bring the device's grains up to date. A device that is down must not keep its proxy from the master. */
export async function surveyInWorker(config: Config, log: Logger, ask: AskMaster, pillar: Dict): Promise<boolean> {
  const start = { config: { ...config, groups: undefined } };
  const pool = new WorkerPool({ size: 1, memoryMiB: jobOptions.read(config).worker_memory, start });
  const seconds = proxyOptions.read(config).proxy_grains_timeout;
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    await pool.run("survey", { pillar }, { signal, dispatch: ask as unknown as Dispatch });
    return true;
  } catch (error) {
    const why = signal.aborted ? `They took over ${seconds} s, the proxy_grains_timeout.` : messageOf(error);
    log.error(`The device's grains stay as they were, until saltutil.refresh_grains. ${why}`);
    return false;
  } finally {
    pool.close();
  }
}
