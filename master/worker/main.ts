// A worker of the master. It ends with its daemon.

import { createContext, firstGrains, RunningJob } from "../../minion/entry.ts";
import { version } from "../../package.json";
import { type Config, grainsFile } from "../../shared/config/config.ts";
import { adoptLimits } from "../../shared/config/limits.options.ts";
import { loggerFor } from "../../shared/config/logging.ts";
import { findSources } from "../../shared/custom/sources.ts";
import { stackOf, UserError } from "../../shared/errors.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { readIfThere } from "../../shared/host/atomic.ts";
import { connectToParent } from "../../shared/protocol/worker-pool.ts";
import { clone, type Dict } from "../../shared/values/value.ts";
import type { Control } from "../control/method.ts";
import { optionGroups } from "../groups.ts";
import * as modules from "../modules.generated.ts";
import { workerFleet } from "./fleet.ts";
import { masterStates } from "./states.ts";
import { ASK, type Asked, type Start, type Task, type TaskContext, type TaskRequest } from "./task.ts";

/** The task and the control method that carry jobs. How they talk to the daemon changes between releases. */
const OF_ONE_RELEASE = new Set(["runs.execute", "jobs.run"]);

/** If it cannot be read, `firstGrains` says why. */
function staticGrainsText(config: Config): string | undefined {
  try {
    return readIfThere(grainsFile(config))?.toString("latin1") ?? "";
  } catch {
    return undefined;
  }
}

export function runWorker(): void {
  const catalogue = new Catalogue<Task<unknown>>("task", modules.tasks);
  let config: Config;
  let daemonRelease = version;
  /** The grains are read again when their file, or the custom modules that add to them, change. */
  let known: { custom: unknown; text?: string; grains: Promise<Dict> } | undefined;
  const jobs = new Map<unknown, RunningJob>();

  function checkRelease(name: string): void {
    if (daemonRelease === version || !OF_ONE_RELEASE.has(name)) return;
    throw new UserError(
      `Release ${version} is installed, but the master that is running is of ${daemonRelease}. Restart it.`,
    );
  }

  async function runTask({ number, name, params, jid, user }: TaskRequest): Promise<unknown> {
    checkRelease(name);
    const own = new RunningJob(jid, user);
    jobs.set(number, own);
    const [custom, text] = [findSources(config, "grains"), staticGrainsText(config)];
    if (known?.custom !== custom || known.text !== text) known = { custom, text, grains: firstGrains({ config }) };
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
        const { release = "0.1.0", ...given } = params as Start;
        [config, known, daemonRelease] = [{ ...given, groups: optionGroups }, undefined, release];
        adoptLimits(config);
      }
      return undefined;
    },
    onFault: (error) => loggerFor(config).error(`A task failed: ${stackOf(error)}`),
  });
  const call: typeof peer.request = async (method, ...rest) => {
    checkRelease(method);
    return peer.request(method, ...rest);
  };
  const daemon: Control = { call: call as Control["call"] };
  void peer.closed.then(() => process.exit());
}
