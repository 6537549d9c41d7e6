// A seeded fault run. In each round one fault befalls a site that is at work, in the middle of a job, and then all is
// audited. The seed fixes the faults, their victims and their lengths, but not the moment at which the system runs what.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { messageOf } from "../../../shared/errors.ts";
import { until } from "../scratch.ts";
import type { Options } from "../site.ts";
import { Audit } from "./audit.ts";
import { FAULTS, type Fault, type FaultName } from "./faults.ts";
import { FaultSite, MINIONS } from "./site.ts";
import { WORK, Work } from "./work.ts";

const [HOUR, DAY] = [3600, 86_400];

export interface Plan {
  readonly seed: number;
  readonly rounds: number;
  /** Each comes once, in a drawn order, before any comes again. */
  readonly faults: readonly FaultName[];
  readonly longestMs: number;
  /** Options in place of the defaults. */
  readonly master?: Options;
  readonly minion?: Options;
  onRound?(round: Round, noticedSeconds: number | undefined): void;
}

export interface Round {
  readonly number: number;
  readonly fault: FaultName;
  readonly minion: string;
  readonly jumpSeconds: number;
  readonly leadMs: number;
  readonly lastsMs: number;
}

function drawRounds({ seed, rounds, faults, longestMs }: Plan): Round[] {
  const draw = <T>(what: fc.Arbitrary<T>): T[] => fc.sample(fc.noBias(what), { seed, numRuns: rounds });
  const order = draw(fc.shuffledSubarray([...faults], { minLength: faults.length })).flat();
  const details = fc.record({
    minion: fc.constantFrom(...MINIONS),
    jumpSeconds: fc.constantFrom(HOUR, 3 * DAY, 400 * DAY),
    leadMs: fc.nat(longestMs >> 2),
    lastsMs: fc.integer({ min: longestMs >> 2, max: longestMs }),
  });
  return draw(details).map((one, index) => ({ ...one, number: index + 1, fault: order[index] }));
}

async function play(round: Round, site: FaultSite, work: Work, audit: Audit): Promise<number | undefined> {
  const fault: Fault = FAULTS[round.fault];
  const [held, stop] = [`held${round.number}`, new AbortController()];
  const jid = await work.hold(held);
  for (const id of MINIONS) await until(`${held} to start`, () => site.succeeds(`grep -qx ${held} /tmp/started.${id}`));
  const working = work.keepUp(stop.signal);
  const during = async (): Promise<void> => {
    await sleep(round.lastsMs / 2);
    await work.release(held);
    await sleep(round.lastsMs / 2);
  };
  await sleep(round.leadMs);
  await audit.keepsEvents();
  const noticed = await fault.befall({ ...round, site, during }).finally(() => stop.abort());
  await working;
  await site.answering();
  await audit.check();
  for (const id of MINIONS) {
    const wanted = fault.cutsOff && id === round.minion ? "lost" : "done";
    assert.equal(audit.endings.get(`${jid} ${id}`), wanted, `The job that ran on ${id} meanwhile is not ${wanted}`);
  }
  return typeof noticed === "number" ? noticed : undefined;
}

/** Throws at the first thing that does not hold, with the daemons' logs. */
export async function runFaults(plan: Plan): Promise<Audit> {
  const site = await FaultSite.open();
  const work = new Work(site);
  const audit = new Audit(site, work);
  let [doing, jumps] = ["The start", 0];
  try {
    const [master, minion] = [
      { ...WORK.master, ...plan.master },
      { ...WORK.minion, ...plan.minion },
    ];
    await site.up({ files: WORK.files, master, minion });
    for (const round of drawRounds(plan)) {
      doing = `Round ${round.number} of seed ${plan.seed}, ${round.fault}`;
      const noticed = await play(round, site, work, audit);
      jumps += (FAULTS[round.fault] as Fault).jumps ?? 0;
      await audit.checkSchedules(jumps);
      plan.onRound?.(round, noticed);
    }
    doing = "The last audit";
    await audit.check(true);
    return audit;
  } catch (error) {
    throw new Error(`${doing}: ${messageOf(error)}\n${await site.logs()}`);
  } finally {
    await site.machine.stop();
  }
}
