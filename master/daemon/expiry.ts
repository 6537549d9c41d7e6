// Deletes old jobs, events, reactions and runs, by the options in force at each sweep.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import { masterOptions } from "../master.options.ts";
import { reactorOf } from "../reactor/reactor.ts";
import { RunRecords } from "../runs/records.ts";
import { runOptions } from "../runs/runs.options.ts";
import type { Daemon } from "./assemble.ts";
import { WaryClock } from "./wary-clock.ts";

const [SHORTEST_PERIOD_MS, LONGEST_PERIOD_MS] = [1000, 600_000];
/** How soon a reload that shortens the period is noticed, and a jump of the clock. */
const LOOK_MS = 10_000;

/** In ms. Infinite for what is kept for ever. */
function lifetimes(config: Config): { jobs: number; events: number; runs: number } {
  const options = masterOptions.read(config);
  const { keep_jobs_seconds: jobs = options.keep_jobs * 3600, keep_events_seconds: events = jobs } = options;
  const ms = (seconds: number): number => (seconds > 0 ? seconds * 1000 : Number.POSITIVE_INFINITY);
  return { jobs: ms(jobs), events: ms(events), runs: ms(runOptions.read(config).keep_runs_seconds) };
}

/** A tenth of the shortest lifetime, so that nothing outstays its own by much. */
function periodOf(config: Config): number {
  const tenth = Math.min(...Object.values(lifetimes(config))) / 10;
  return Math.min(Math.max(tenth, SHORTEST_PERIOD_MS), LONGEST_PERIOD_MS);
}

/** When the oldest run or reaction that has not ended began. Cut off, it would send a job twice if that were gone. */
function oldestOpenWork({ store }: Daemon): Promise<number> {
  return store.read(async (db) => {
    const runs = db.selectFrom("runs").select("started").where("status", "=", "running");
    const reactions = db.selectFrom("reactions").select("started").where("ended", "is", null);
    const oldest = await runs.unionAll(reactions).orderBy("started").limit(1).executeTakeFirst();
    return oldest?.started ?? Number.POSITIVE_INFINITY;
  });
}

export async function sweep(master: Daemon, clock: Pick<WaryClock, "now">): Promise<void> {
  const { jobs, events, runs } = lifetimes(master.config);
  const edge = (lifetime: number): number => clock.now(lifetime) - lifetime;
  const needed = await oldestOpenWork(master);
  const edges = [
    [reactorOf(master).records, edge(jobs)],
    [master.records, Math.min(edge(jobs), needed)],
    [master.bus, Math.min(edge(events), needed)],
  ] as const;
  for (const [kept, before] of edges) for (let more = before > 0; more; ) more = await kept.expire(Math.floor(before));
  if (edge(runs) > 0) await new RunRecords(master.store).deleteEndedBefore(Math.floor(edge(runs)));
}

/** Sweeps until the master stops. */
export async function keepSweeping(master: Daemon): Promise<void> {
  const { log, stopping } = master;
  const clock = new WaryClock();
  for (let last = performance.now(); !stopping.aborted; ) {
    clock.look();
    const left = last + periodOf(master.config) - performance.now();
    if (left > 0) {
      await sleep(Math.min(left, LOOK_MS), undefined, { ref: false });
      continue;
    }
    await sweep(master, clock).catch(
      (error) => stopping.aborted || log.error(`Old work was not deleted: ${messageOf(error)}`),
    );
    last = performance.now();
  }
}
