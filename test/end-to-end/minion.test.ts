// A real minion daemon under a real master: what it survives, and what it reports when it does not.
import fs from "node:fs";
import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";
import { emptyDatabaseOf } from "../support/stores.ts";

const fleet = sharedFleet({
  minions: ["web1"],
  masterOptions: { timeout: 150 },
  files: {
    "pillar/top.sls": "base: {'*': [app]}",
    "pillar/app.sls": "release: one",
    "salt/hello.txt": "hello",
    // Says that it has begun, and goes on until it is let go.
    "out/hold": 'echo $$ >> "@ROOT@/out/$1.began"; until [ -e "@ROOT@/out/$1.go" ]; do sleep 0.05; done; echo finished',
    "salt/slow.sls": `
hold:
  cmd.run:
    - name: sh @ROOT@/out/hold slow
@ROOT@/out/fetched:
  file.managed:
    - source: salt://hello.txt
`,
  },
});

const web1 = async <T>(words: string) => (await fleet.json<{ web1: T }>(`salt web1 ${words} --out=json`)).web1;
const call = async (words: string) => (await fleet.json(`salt-call -c minions/web1 ${words} --out=json`)).local;
const began = (name: string) => until(`${name} to begin`, () => fleet.read(`out/${name}.began`));
const hasEnded = (pid: number | string) => !fleet.processes().includes(Number(pid));

async function hold(name: string) {
  const { finished } = fleet.begin(`salt web1 cmd.run "sh $ROOT/out/hold ${name}" --out=json`);
  const command = await began(name);
  const jobs = await web1<{ jid: string; pid: number; arg: string[] }[]>("saltutil.is_running 'cmd.*'");
  const job = jobs.find(({ arg }) => arg[0]?.endsWith(name));
  if (!job) throw new Error(`${name} is not listed as running.`);
  return { ...job, command, finished, release: () => fleet.write(`out/${name}.go`, "") };
}

test("a job outlives kill -9 of its daemon, runs once, and gets its files through the next one", async () => {
  const { finished } = fleet.begin("salt web1 state.apply slow --out=json");
  await began("slow");
  await fleet.kill("web1");
  await fleet.start("web1");
  await fleet.answering(["web1"]);
  expect(await web1("saltutil.running")).toMatchObject([{ fun: "state.apply", arg: ["slow"] }]);
  fleet.write("out/slow.go", "");
  expect(await finished).toMatchObject({ status: 0 });
  expect(fleet.read("out/fetched")).toBe("hello");
  expect(fleet.read("out/slow.began")).toMatch(/^\d+\n$/);
});

test("a job that ends while the daemon is stopped has its result delivered by the next", async () => {
  const job = await hold("away");
  await fleet.stop("web1");
  job.release();
  await until("the worker to end", () => hasEnded(job.pid));
  await fleet.start("web1");
  expect(await job.finished).toMatchObject({ status: 0, stdout: expect.stringContaining("finished") });
});

test("a killed job is lost, an ended one fails, and neither leaves its command running", async () => {
  const [killed, ended] = [await hold("killed"), await hold("ended")];
  expect(await web1(`saltutil.kill_job ${killed.jid}`)).toBe(`Signal 9 sent to job ${killed.jid} at pid ${killed.pid}`);
  await web1(`saltutil.term_job ${ended.jid}`);
  const { status, stdout, stderr } = await killed.finished;
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/cut off.*SIGKILL/)]);
  expect(await ended.finished).toMatchObject({ status: 1 });
  await until("the commands to end", () => hasEnded(killed.command) && hasEnded(ended.command));
  expect(await web1("saltutil.running")).toEqual([]);
});

test("a job leaves nothing behind in its worker, unless it asks to", async () => {
  await web1("environ.setenv '{LEFT: behind}'");
  await web1("environ.setenv '{KEPT: yes please}' update_minion=True");
  expect(await web1("cmd.run 'echo $LEFT,$KEPT'")).toBe(",yes please");
});

test("salt-call uses the master beside the daemon, and its refreshes reach both", async () => {
  fleet.write("pillar/app.sls", "release: two");
  expect([await call("pillar.get release"), await web1("pillar.get release")]).toEqual(["two", "one"]);
  await call("grains.set stage live");
  expect([await web1("grains.get stage"), await web1("pillar.get release")]).toEqual(["live", "two"]);
  expect(await fleet.json("salt -C 'G@stage:live and I@release:two' test.ping --out=json")).toEqual({ web1: true });
  expect(await call("cp.get_file_str salt://hello.txt")).toBe("hello");
});

test("minion.restart answers first, and then reads the configuration anew", async () => {
  fleet.write("minions/web1/minion.d/x.conf", "motto: anew");
  await web1("minion.restart");
  await until("the new option", async () => (await fleet.sh("salt web1 config.get motto")).stdout.includes("anew"));
});

test("a second daemon on the same root refuses to start", async () => {
  const second = await fleet.sh("salt-minion -c minions/web1");
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("already running") });
});

test("it finds the master again, past one of its list that is down", async () => {
  fleet.write("minions/web1/minion.d/x.conf", `master: ['127.0.0.1:${await claimPort()}', 127.0.0.1]\nmotto: listed`);
  await fleet.kill("master");
  process.kill(fleet.pid("web1"), "SIGHUP");
  await fleet.start("master");
  await until("the new option", async () => (await fleet.sh("salt web1 config.get motto")).stdout.includes("listed"));
});

test("a master with another key is refused until master_finger names it", async () => {
  const first = await web1<string>("key.finger_master");
  await fleet.stop("master");
  fs.rmSync(fleet.path("run"), { recursive: true });
  await emptyDatabaseOf(fleet.root);
  await fleet.start("master");
  const refusal = new RegExp(`fingerprint is ([0-9a-f:]+), but this minion trusts ${first}`);
  const [, second] = await until("the refusal", () => refusal.exec(fleet.read("web1.log")));
  expect(await fleet.sh("salt-call -c minions/web1 test.ping")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(refusal),
  });
  fleet.write("minions/web1/minion.d/x.conf", `master_finger: '${second}'`);
  process.kill(fleet.pid("web1"), "SIGHUP");
  await fleet.accept(["web1"]);
  expect(await web1("key.finger_master")).toBe(second);
});
