// The worker's side of a run.
import { setMaxListeners } from "node:events";
import { createContext, RunningJob } from "../../minion/entry.ts";
import { UnknownFunctionError } from "../../shared/errors.ts";
import { type Outcome, runDefinition } from "../../shared/functions/call.ts";
import { Replay } from "../../shared/steps/journal/replay.ts";
import { orchestrateShowSls, orchestrations } from "../../shared/steps/orchestrations.ts";
import { defineTask, type TaskContext } from "../worker/task.ts";
import { DaemonKeeper } from "./keeper.ts";
import type { Assignment, Question } from "./questions.ts";
import type { Cancel } from "./records.ts";
import { runFleet } from "./run-fleet.ts";

/** Stops the job when the run is cancelled. It is called once the run is back at its place, so that it reports all it did. */
async function obeyCancels(task: TaskContext, job: RunningJob, known: Cancel | undefined): Promise<void> {
  for (let cancel = known; ; ) {
    if (cancel === "by force") return job.end();
    if (cancel) job.stop();
    const question: Question = { kind: "cancel", known: cancel };
    cancel = (await task.ask(question)) as Cancel | undefined;
    if (!cancel) return;
  }
}

export const execute = defineTask({
  summary: "Carry a run from its journal to its end.",
  async run(assignment: Assignment, task: TaskContext): Promise<Outcome> {
    const { call, entries, told, cancel } = assignment;
    const definition = orchestrations.get(call.function);
    if (!definition) throw new UnknownFunctionError(`'${call.function}' does not start an orchestration.`);
    const job = new RunningJob(task.job.jid, task.job.user);
    setMaxListeners(0, job.stopping, job.signal);
    task.job.signal.addEventListener("abort", () => job.end());
    const keeper = new DaemonKeeper(task.ask, told);
    const replay = new Replay(entries, keeper, () => void obeyCancels(task, job, cancel).catch(() => job.end()));
    const fleet = runFleet(task, job, keeper, assignment);
    const context = createContext({ ...task, job, fleet, journal: replay.at(), exec: undefined });
    try {
      return await runDefinition(call.function, definition, context, call.args, call.kwargs);
    } finally {
      await keeper.flush(false);
      await job.finish(task.log);
    }
  },
});

export const show = defineTask({
  summary: "Render an orchestration, and run nothing.",
  async run({ args, kwargs }: Assignment["call"], task: TaskContext): Promise<Outcome> {
    return runDefinition("state.orchestrate_show_sls", orchestrateShowSls, task, args, kwargs);
  },
});
