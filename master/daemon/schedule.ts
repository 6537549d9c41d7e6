// The master's own schedule, of runners.
import { messageOf } from "../../shared/errors.ts";
import { type Outcome, runDefinition } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Entry } from "../../shared/schedule/entry.ts";
import { scheduleOptions } from "../../shared/schedule/schedule.options.ts";
import { Scheduler } from "../../shared/schedule/scheduler.ts";
import type { Claim } from "../../shared/schedule/timed-job.ts";
import { scheduleUser } from "../../shared/schedule/words.ts";
import { isDict } from "../../shared/values/value.ts";
import { RunRecords } from "../runs/records.ts";
import type { Master } from "../services.ts";
import type { Store } from "../store/store.ts";
import type { giveReturn } from "../worker/schedule.tasks.ts";

/** One statement, so of the masters that share a store only one gets a turn. */
export async function claimTurn(store: Store, name: string, { time, from, to }: Claim): Promise<boolean> {
  const asked = performance.now();
  // While this waits for the store, another master may take a later turn, and that is no sign of a wrong clock.
  const latest = (): number => to + Math.round(performance.now() - asked);
  const claimed = await store.write((db) =>
    db
      .insertInto("schedule_turns")
      .values({ name, turn: time })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet({ turn: time })
          .where((eb) => eb.or([eb("schedule_turns.turn", "<=", from), eb("schedule_turns.turn", ">", latest())])),
      )
      .returning("name")
      .execute(),
  );
  return claimed.length > 0;
}

async function perform(master: Master, { name, options, returners }: Entry, call: Call): Promise<void> {
  const caller = { user: scheduleUser(name), jid: master.jobs.newJid(), signal: master.stopping };
  const unrecorded = async (): Promise<Outcome> => {
    const context = { ...master, call, ...caller, progress: async () => {} };
    return runDefinition(call.function, await master.runners.get(call.function), context, call.args, call.kwargs);
  };
  const outcome = await (options.return_job === true ? master.runner(call, caller) : unrecorded());
  if (outcome.retcode) master.log.warning(`The scheduled job '${name}' failed, as job ${caller.jid}.`);
  const names = [...returners.names, ...scheduleOptions.read(master.config).schedule_returner];
  if (!names.length) return;
  const request = { call, outcome, returners: { ...returners, names }, metadata: options.metadata };
  await master.workers.run<typeof giveReturn>("schedule.giveReturn", request, caller);
}

export function startSchedule(master: Master): void {
  const { config, log, store, stopping } = master;
  const { schedule } = scheduleOptions.read(config);
  if (!isDict(schedule)) {
    log.error("Nothing is scheduled: the option 'schedule' must be a mapping of jobs.");
    return;
  }
  const inFlight = new Set<{ name: string }>();
  const scheduler = new Scheduler({
    log,
    claim: (name, claim) => claimTurn(store, name, claim),
    async running(name) {
      // A run outlives the master that started it.
      const runs = (await new RunRecords(store).list(0)).filter(({ user }) => user === scheduleUser(name));
      return Math.max(runs.length, [...inFlight].filter((one) => one.name === name).length);
    },
    start(entry, call) {
      const mark = { name: entry.name };
      inFlight.add(mark);
      perform(master, entry, call)
        .catch(
          (error) => stopping.aborted || log.error(`The scheduled job '${entry.name}' failed: ${messageOf(error)}`),
        )
        .finally(() => inFlight.delete(mark));
    },
  });
  scheduler.set(schedule);
  stopping.addEventListener("abort", () => scheduler.close());
}
