// A worker of the master. It does one task at a time, and ends with its daemon.
import { createContext, loadGrains, RunningJob } from "../../minion/entry.ts";
import type { Config } from "../../shared/config/config.ts";
import { loggerFor } from "../../shared/config/logging.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { connectToParent } from "../../shared/protocol/worker-pool.ts";
import { clone, type Dict } from "../../shared/values/value.ts";
import type { Control } from "../control/method.ts";
import { optionGroups } from "../groups.ts";
import { tasks } from "../modules.generated.ts";
import { workerFleet } from "./fleet.ts";
import { ASK, type Start, type Task, type TaskContext, type TaskRequest } from "./task.ts";

export function runWorker(): void {
  const catalogue = new Catalogue<Task<unknown>>("task", tasks);
  let config: Config;
  let grains: Dict | undefined;
  let job: RunningJob | undefined;

  async function runTask({ name, params, jid, user }: TaskRequest): Promise<unknown> {
    const own = new RunningJob(jid, user);
    job = own;
    grains ??= loadGrains(config);
    const fleet = workerFleet(daemon, own);
    const base = createContext({ config, job: own, grains: clone(grains), fleet, fireEvent: fleet.fireEvent });
    const context: TaskContext = { ...base, fleet, daemon, ask: (question) => peer.request(ASK, question) };
    try {
      return await (await catalogue.get(name)).run(params, context);
    } finally {
      await own.finish(context.log);
    }
  }

  const peer = connectToParent({
    dispatch(method, params) {
      if (method === "task") return runTask(params as TaskRequest);
      if (method === "abort") job?.end();
      else config = { ...(params as Start), groups: optionGroups };
      return undefined;
    },
    onFault: (error) => loggerFor(config).error(`A task failed: ${error instanceof Error ? error.stack : error}`),
  });
  const daemon: Control = { call: peer.request.bind(peer) as Control["call"] };
  void peer.closed.then(() => process.exit());
}
