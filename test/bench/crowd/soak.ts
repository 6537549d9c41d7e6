// Steady work for a long time, and whether anything grows.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { follow, start } from "../../../master/runs/runs.control.ts";
import { anonymousMiB, cpuSeconds, eldestOf, median, sum } from "../measure.ts";
import { Crowd } from "./crowd.ts";
import { TREE } from "./tree.ts";

const REAL = ["real1", "real2", "real3"];
/** The run has this many rows, and each is the lowest of so many looks: what is in use, without the garbage. */
const [ROWS, LOOKS] = [30, 12];
/** Flat is less growth over the last two thirds of the run than this share, or than this many units if that is more. */
const ALLOWED = { share: 0.05, units: 3 };
/** Shown, and not judged: it is largely garbage, and a full collection may not come within a row. `master` includes it. */
const HEAP = "its heap";

const FILES = {
  ...TREE,
  "salt/orch.sls": `
first: {salt.function: [{name: test.echo}, {tgt: 'real*'}, {arg: [hello]}]}
second: {salt.state: [{tgt: real1}, {sls: app0}, {require: [first]}]}
`,
  "salt/react.sls": "answer: {local.test.echo: [{tgt: {{ data.id }}}, {arg: [heard]}]}\n",
};

async function orchestrate(crowd: Crowd): Promise<void> {
  const control = await crowd.control();
  const call = { function: "state.orch", args: ["orch"], kwargs: new Map() };
  const id = await control.call<typeof start>("runs.start", { call, user: "crowd" });
  let status = "";
  await control.call<typeof follow>(
    "runs.follow",
    { id, after: 0 },
    { onProgress: ({ run }) => (status = run.status) },
  );
  if (status !== "succeeded") throw new Error(`Run ${id} ${status}.`);
}

/** Each kind of work, after the seconds between its turns. They come often enough that no last worker retires. */
const workOf = (crowd: Crowd): [number, (turn: number) => Promise<unknown>][] => [
  [1, () => crowd.run("*", "test.ping")],
  [3, (turn) => crowd.run("real*", "cmd.run", `echo ${turn}`)],
  [4, (turn) => crowd.run(`real${(turn % REAL.length) + 1}`, "event.send", `soak/${turn}`)],
  // A minion runs one state job at a time, and real1 is the orchestration's.
  [8, (turn) => crowd.run(turn % 2 ? "*2" : "*3", "state.apply")],
  [10, () => orchestrate(crowd)],
  [10, () => crowd.run("minion*0", "crowd.redial")],
  [60, () => crowd.site.ok("salt-run manage.up")],
];

/** Spare workers come and go with chance overlaps of jobs. A leak would show in the one that lasts. */
async function look(crowd: Crowd): Promise<Record<string, number>> {
  const { site } = crowd;
  const [master, minions] = [site.pid("master"), REAL.map((id) => site.pid(id))];
  return {
    master: anonymousMiB(master),
    [HEAP]: ((await crowd.metrics()).saltern_heap_bytes ?? Number.NaN) / 2 ** 20,
    "its worker": anonymousMiB(eldestOf(master)),
    minions: sum(minions.map(anonymousMiB)),
    "their workers": sum(minions.map(eldestOf).map(anonymousMiB)),
    store: fs.statSync(site.path("run/var/lib/saltern/master/store.db")).size / 2 ** 20,
    "open files": sum([master, ...minions].map((pid) => fs.readdirSync(`/proc/${pid}/fd`).length)),
  };
}

/** The median of the slopes between all pairs, which a stray row does not move. */
const slopeOf = (values: number[]): number =>
  median(values.flatMap((a, i) => values.slice(i + 1).map((b, gap) => (b - a) / (gap + 1))));

function judge(rows: Record<string, number>[], minutes: number): boolean {
  const judged = rows.slice(ROWS / 3);
  const verdicts = Object.keys(rows[0] ?? {})
    .filter((name) => name !== HEAP)
    .map((name) => {
      const values = judged.map((row) => row[name] ?? Number.NaN);
      const slope = slopeOf(values);
      const isFlat = slope * values.length <= Math.max(ALLOWED.units, ALLOWED.share * median(values));
      const hourly = ((slope * ROWS * 60) / minutes).toFixed(1);
      console.log(
        `${name.padEnd(15)}${median(values).toFixed(1).padStart(8)}${hourly.padStart(8)} an hour  ${isFlat ? "flat" : "GROWS"}`,
      );
      return isFlat;
    });
  return verdicts.every(Boolean);
}

export async function soak(count: number, minutes: number, pace: number): Promise<boolean> {
  const keep = Math.min(120, minutes * 10);
  const reactor = [{ "soak/*": ["salt://react.sls"] }];
  const masterOptions = { keep_jobs_seconds: keep, keep_runs_seconds: keep, reactor };
  const crowd = await Crowd.prepare(count, { files: FILES, minions: REAL, masterOptions });
  await crowd.arrive();
  const tally = { done: 0, failed: 0 };
  for (const [seconds, work] of workOf(crowd)) {
    void (async () => {
      for (let turn = 0; ; turn++) {
        const done = work(turn).then(
          () => tally.done++,
          (error) => console.error(`Failure ${++tally.failed}: ${error}`),
        );
        await Promise.all([done, sleep((seconds * 1000) / pace)]);
      }
    })();
  }
  const line = (cells: string[]): void => console.log(cells.map((cell) => cell.padStart(14)).join(""));
  const names = Object.keys(await look(crowd));
  console.log(`${count} simulated and ${REAL.length} real minions. Jobs are kept for ${keep} s. Sizes are in MiB.`);
  line(["minute", ...names]);
  const [rows, began] = [[] as Record<string, number>[], performance.now()];
  const used = (): number => sum([process.pid, ...crowd.site.processes()].map(cpuSeconds));
  const usedBefore = used();
  while (rows.length < ROWS) {
    const looks: Record<string, number>[] = [];
    while (looks.length < LOOKS) {
      const due = ((rows.length * LOOKS + looks.length + 1) / (ROWS * LOOKS)) * minutes * 60_000;
      await sleep(Math.max(0, began + due - performance.now()));
      looks.push(await look(crowd));
    }
    const row = Object.fromEntries(names.map((name) => [name, Math.min(...looks.map((one) => one[name] ?? 0))]));
    rows.push(row);
    line([(rows.length * minutes) / ROWS, ...Object.values(row)].map((figure) => figure.toFixed(1)));
  }
  const events = (await crowd.metrics()).saltern_events_total;
  const load = ((used() - usedBefore) / (minutes * 60)) * 100;
  console.log(`${tally.done} jobs and runs, ${tally.failed} failed; ${events} events; ${load.toFixed(0)}% of a core.`);
  return judge(rows, minutes) && tally.failed === 0;
}
