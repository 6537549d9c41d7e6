// A worker of the master. It ends with its daemon.

import { createContext, firstGrains, RunningJob } from "../../minion/entry.ts";
import type { Config } from "../../shared/config/config.ts";
import { adoptLimits } from "../../shared/config/limits.options.ts";
import { loggerFor } from "../../shared/config/logging.ts";
import { findSources } from "../../shared/custom/sources.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { connectToParent } from "../../shared/protocol/worker-pool.ts";
import { clone, type Dict } from "../../shared/values/value.ts";
import type { Control } from "../control/method.ts";
import { optionGroups } from "../groups.ts";
import * as modules from "../modules.generated.ts";
import { workerFleet } from "./fleet.ts";
import { masterStates } from "./states.ts";
import { ASK, type Asked, type Start, type Task, type TaskContext, type TaskRequest } from "./task.ts";

export function runWorker(): void {
  const catalogue = new Catalogue<Task<unknown>>("task", modules.tasks);
  let config: Config;
  /** The grains are read again when the custom modules that add to them change. */
  let known: { custom: unknown; grains: Promise<Dict> } | undefined;
  const jobs = new Map<unknown, RunningJob>();

  async function runTask({ number, name, params, jid, user }: TaskRequest): Promise<unknown> {
    const own = new RunningJob(jid, user);
    jobs.set(number, own);
    const custom = findSources(config, "grains");
    if (known?.custom !== custom) known = { custom, grains: firstGrains({ config }) };
    const grains = await known.grains;
    const fleet = workerFleet(config, daemon, own);
    const base = createContext({
      config,
      job: own,
      grains: clone(grains),
      fleet,
      fireEvent: fleet.fireEvent,
      builtInStates: masterStates,
    });
    const ask: TaskContext["ask"] = (question, options) =>
      peer.request(ASK, { number, question } satisfies Asked, options);
    const context: TaskContext = { ...base, fleet, modules, daemon, ask };
    try {
      return await (await catalogue.get(name)).run(params, context);
    } finally {
      jobs.delete(number);
      await own.finish(context.log);
    }
  }

  const peer = connectToParent({
    dispatch(method, params) {
      if (method === "task") return runTask(params as TaskRequest);
      if (method === "abort") jobs.get(params)?.end();
      else {
        [config, known] = [{ ...(params as Start), groups: optionGroups }, undefined];
        adoptLimits(config);
      }
      return undefined;
    },
    onFault: (error) => loggerFor(config).error(`A task failed: ${error instanceof Error ? error.stack : error}`),
  });
  const daemon: Control = { call: peer.request.bind(peer) as Control["call"] };
  void peer.closed.then(() => process.exit());
}
