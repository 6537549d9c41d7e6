import type { Config } from "../../shared/config/config.ts";
import { findSources } from "../../shared/custom/sources.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { WorkerPool } from "../../shared/protocol/worker-pool.ts";
import type { Dict } from "../../shared/values/value.ts";
import { grainsOptions } from "../grains/grains.options.ts";
import { jobOptions } from "../minion.options.ts";

/** The daemon's custom grains. They have a worker of their own, since the job that waits for them may hold the last. */
export class CustomGrains {
  #latest = Promise.resolve<Dict>(new Map());

  constructor(
    private readonly config: Config,
    private readonly log: Logger,
  ) {}

  /** One at a time, so that older grains never replace newer ones. If the worker dies or hangs, the last ones stand. */
  collect(core: Dict): Promise<Dict> {
    this.#latest = this.#latest.then((last) => this.#inWorker(core, last));
    return this.#latest;
  }

  async #inWorker(core: Dict, last: Dict): Promise<Dict> {
    const { config, log } = this;
    if (!findSources(config, "grains").length) return new Map();
    const start = { config: { ...config, groups: undefined } };
    const pool = new WorkerPool({ size: 1, memoryMiB: jobOptions.read(config).worker_memory, start });
    const seconds = grainsOptions.read(config).custom_grains_timeout;
    const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
    try {
      return (await pool.run("grains", { core }, { signal })) as Dict;
    } catch (error) {
      const why = signal.aborted ? `They took over ${seconds} s, the custom_grains_timeout.` : messageOf(error);
      log.error(`The custom grains stay as they were. ${why}`);
      return last;
    } finally {
      pool.close();
    }
  }
}
