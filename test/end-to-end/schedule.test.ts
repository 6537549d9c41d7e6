import fs from "node:fs";
import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";

const customBeacon = (poll: string): string => `import { defineBeacon, text } from "saltern";
export default defineBeacon({ summary: "A test.", args: { word: text() }, poll: ({ word }) => ${poll} });\n`;

const fleet = sharedFleet({
  minions: ["web"],
  masterOptions: {
    schedule: { nightly: { function: "state.orchestrate", args: ["nightly"], days: 1, run_on_start: true } },
  },
  minionOptions: {
    loop_interval: 0.2,
    mine_functions: { "test.ping": [] },
    schedule: { broken: { function: "test.ping", cron: "never" } },
    beacons: { nonesuch: [] },
  },
  files: {
    "pillar/top.sls": "base: {web: [web]}\n",
    "pillar/web.sls": "{}\n",
    "salt/_beacons/spin.ts": customBeacon("{ for (;;); }"),
    "salt/_beacons/greet.ts": customBeacon('[{ tag: "said", word }]'),
    "salt/nightly.sls": "done: test.succeed_with_changes\n",
  },
});

const onWeb = async (words: string) => (await fleet.json(`salt web ${words} --out=json`)).web;
const logged = (text: string) => until(text, () => fleet.read("web.log").includes(text));

async function jobsOf(name: string): Promise<string[]> {
  const jobs: Record<string, { User: string }> = await fleet.json("salt-run jobs.list_jobs --out=json");
  return Object.keys(jobs).filter((jid) => jobs[jid]?.User === `schedule:${name}`);
}

/** The next event of a tag that keeps coming, or that `poke` brings about. */
async function nextEvent(tag: string, poke = (): void => {}): Promise<[string, unknown]> {
  const listener = fleet.begin(`salt-run state.event '${tag}' count=1`);
  const [, found = "", data = ""] = await until(tag, () => {
    poke();
    return /^(salt\/.*?)\t(.*)\n/m.exec(listener.output());
  });
  return [found, JSON.parse(data)];
}

test("bad entries are named, and the mine is filled all the same", async () => {
  await logged("The scheduled job 'broken' will not run");
  await logged("There is no beacon 'nonesuch'");
  await until("the mine", async () => (await onWeb("mine.get web test.ping")).web);
});

test("the master's scheduled orchestration is a run", async () => {
  await until("the run", async () => /nightly.*succeeded|succeeded.*nightly/.test(await fleet.ok("master runs list")));
  expect(await jobsOf("nightly")).toHaveLength(1);
});

test("a refreshed pillar brings a job, a beacon and mine functions", async () => {
  fleet.write("watched/file", "");
  fleet.configure("pillar/web.sls", {
    schedule: { tick: { function: "test.echo", args: ["tock"], seconds: 1, metadata: { team: "ops" } } },
    beacons: { inotify: [{ files: { [fleet.path("watched")]: { mask: ["modify"] } } }] },
    mine_functions: { greeting: [{ mine_function: "test.echo" }, "hello"] },
  });
  await fleet.ok("salt web saltutil.refresh_pillar");
  const [, returned] = await nextEvent("salt/job/*/ret/web");
  expect(returned).toMatchObject({
    schedule: "tick",
    id: "web",
    fun: "test.echo",
    return: "tock",
    metadata: { team: "ops" },
  });
  const [jid] = await jobsOf("tick");
  expect(await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).toEqual({ web: "tock" });
  expect(await nextEvent("salt/beacon/*", () => fs.appendFileSync(fleet.path("watched/file"), "x"))).toEqual([
    `salt/beacon/web/inotify/${fleet.path("watched")}`,
    { id: "web", change: "IN_MODIFY", path: fleet.path("watched/file"), _stamp: expect.any(String) },
  ]);
  await until("the mine", async () => (await onWeb("mine.get web greeting")).web === "hello");
  fleet.write("pillar/web.sls", "{}\n");
  await fleet.ok("salt web saltutil.refresh_pillar");
  expect(await onWeb("schedule.show_next_fire_time tick")).not.toHaveProperty("next_fire_time");
});

test("a tree's own beacon fires, while another is stuck", async () => {
  await onWeb("saltutil.sync_beacons");
  for (const name of ["spin", "greet"]) await onWeb(`beacons.add ${name} '[{word: hi}, {interval: 0.5}]'`);
  expect(await nextEvent("salt/beacon/web/greet/*")).toMatchObject([
    "salt/beacon/web/greet/said",
    { word: "hi", id: "web" },
  ]);
  await onWeb("beacons.reset");
});

test("a job and its result outlast a restart of the minion, and what was not saved does not", async () => {
  const command = `touch ${fleet.path("begun")}; until [ -e ${fleet.path("go")} ]; do sleep 0.1; done; echo over`;
  await onWeb(`schedule.add slow function=cmd.run job_args='["${command}"]' days=1`);
  await onWeb("schedule.add passing function=test.ping days=1 persist=False");
  await onWeb("schedule.run_job slow");
  await until("the job", () => fs.existsSync(fleet.path("begun")));
  await fleet.kill("web");
  await fleet.start("web");
  await fleet.answering(["web"]);
  expect(Object.keys(await onWeb("schedule.list return_yaml=False"))).toEqual(["broken", "slow"]);
  expect((await fleet.sh("salt web schedule.run_job slow")).stdout).toContain("maxrunning");
  fleet.write("go", "");
  const jid = await until("its result", async () => (await jobsOf("slow"))[0]);
  expect(await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).toEqual({ web: "over" });
});
