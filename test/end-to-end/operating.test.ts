// What an operator, systemd and logrotate do to the daemons.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";
import { notifySocket } from "../support/notify-socket.ts";
import { until } from "../support/scratch.ts";

const WAIT = "touch $ROOT/out/NAME.began; until [ -e $ROOT/out/NAME.go ]; do sleep 0.05; done; echo finished";
const waitFor = (name: string) => WAIT.replaceAll("NAME", name);

const fleet = sharedFleet({
  minions: ["web1"],
  masterOptions: { log_level: "info" },
  files: {
    "salt/motd": "old",
    "salt/slow.sls": `wait:\n  salt.function: [name: cmd.run, tgt: web1, arg: ['${waitFor("run")}']]\n`,
    "salt2/motd": "new",
    "pillar2/top.sls": "base: {'*': [site]}",
    "pillar2/site.sls": "{% do salt['log.warning']('from a worker') %}\nsite: second",
  },
});

const began = (name: string) => until(name, () => fs.existsSync(fleet.path(`out/${name}.began`)));
const count = (text: string, what: string) => text.split(what).length - 1;
const value = async (words: string) => (await fleet.json(`salt ${words} --out=json`)).web1;

async function reloadMaster(options: string): Promise<void> {
  const ends = () => fleet.read("master.log").match(/is reloaded|goes on as it was/g)?.length ?? 0;
  const before = ends();
  fleet.write("etc/master.d/more.conf", options);
  process.kill(fleet.pid("master"), "SIGHUP");
  await until("the reload", () => ends() > before);
}

const SECOND = `file_roots: {base: [@ROOT@/salt2]}\npillar_roots: {base: [@ROOT@/pillar2]}\nnodegroups: {front: L@web1}\n`;

test("the master takes new roots, nodegroups and logging on SIGHUP, under a live run and over the same links", async () => {
  expect(await value("web1 cp.get_file_str salt://motd")).toBe("old");
  const run = fleet.begin("salt-run state.orch slow");
  await began("run");
  await reloadMaster(`${SECOND}ret_port: 1\nworker_threads: 7\nlog_file: logs/master\nlog_format: json\n`);
  expect(fleet.read("master.log")).toContain("only at a restart: ret_port, worker_threads.");
  expect(await value("-N front cp.get_file_str salt://motd")).toBe("new");
  fs.renameSync(fleet.path("run/logs/master"), fleet.path("run/logs/master.1"));
  expect(await value("web1 pillar.items")).toEqual({ site: "second" });
  const lines = fleet
    .read("run/logs/master")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const workers = lines.find(({ message }) => message === "from a worker");
  expect(workers).toMatchObject({ level: "warning", role: "master", id: "boss", time: expect.stringMatching(/Z$/) });
  expect(workers.pid).not.toBe(fleet.pid("master"));
  fleet.write("out/run.go", "");
  expect(await run.finished).toMatchObject({ status: 0 });
  expect(count(fleet.read("master.log"), "web1 has connected")).toBe(1);
});

test.each([
  ["nodegroups: [unclosed\n", "more.conf"],
  ["timeout: soon\n", "timeout"],
  ["log_file: @ROOT@/run/logs/master.1/below\n", "Cannot write the log file"],
])("a master that is given %j keeps its configuration, and says so", async (options, why) => {
  await reloadMaster(options);
  expect(fleet.read("master.log").split("goes on as it was").at(-1)).toContain(why);
  fleet.write("etc/master.d/more.conf", "");
  expect(await value("-N front cp.get_file_str salt://motd")).toBe("new");
});

test("a minion that is stopped names the jobs that go on, and with stop_grace sees them through", async () => {
  const left = fleet.begin(`salt web1 cmd.run '${waitFor("left")}' --out=json`);
  await began("left");
  await fleet.stop("web1");
  expect(fleet.read("web1.log")).toMatch(/These jobs go on, and the next start reports them: \d{20}\./);
  fleet.write("minions/web1/minion.d/grace.conf", "stop_grace: 600\n");
  await fleet.start("web1");
  await fleet.answering(["web1"]);
  const stopped = fleet.stop("web1");
  await until("the wait", () => fleet.read("web1.log").includes("Waiting up to 600 s"));
  fleet.write("out/left.go", "");
  expect(JSON.parse((await left.finished).stdout)).toEqual({ web1: "finished" });
  await stopped;
  expect(count(fleet.read("web1.log"), "These jobs go on")).toBe(1);
});

test("a daemon in the background follows a log that is moved away", async () => {
  const log = "minions/web1/run/var/log/saltern/minion.log";
  await fleet.ok("salt-minion -c minions/web1 -d --pid-file out/pid");
  await fleet.answering(["web1"]);
  fs.renameSync(fleet.path(log), fleet.path(`${log}.1`));
  await fleet.ok("salt web1 log.error rotated");
  expect(fleet.read(log)).toMatch(/^\d{4}-\S+Z \[ERROR {3}\] rotated\n$/);
});

describe.runIf(needsProgram("systemd-notify", "perl"))("under systemd", () => {
  test("both daemons say when they are ready, reloading and stopping, and jobs cannot speak for them", async () => {
    const [master, minion] = [await notifySocket(fleet, "master"), await notifySocket(fleet, "web2")];
    await fleet.stop("master");
    fleet.env.NOTIFY_SOCKET = master.file;
    await fleet.start("master");
    delete fleet.env.NOTIFY_SOCKET;
    await fleet.addMinion("web2", { command: ["env", `NOTIFY_SOCKET=${minion.file}`, "salt-minion"] });
    expect(await fleet.json("salt web2 cmd.run 'echo [$NOTIFY_SOCKET]' --out=json")).toEqual({ web2: "[]" });
    fleet.write("minions/web2/minion.d/bad.conf", "process_count_max: many\n");
    for (const [name, socket] of [
      ["web2", minion],
      ["master", master],
    ] as const) {
      process.kill(fleet.pid(name), "SIGHUP");
      await until("the reload", () => socket.states().length === 3);
      await fleet.stop(name);
      await until("the stop", () => socket.states().length === 4);
      expect(socket.states()).toEqual(["READY", "RELOADING", "READY", "STOPPING"]);
      expect(socket.messages()[1]).toMatch(/MONOTONIC_USEC=\d+/);
    }
    expect(minion.messages()[2]).toContain("The last reload failed");
    expect(master.messages()[2]).toMatch(new RegExp(`STATUS=Listening on port ${fleet.port}\\s*(READY=1)?$`));
  });

  test("lines for the journal carry their priority", async () => {
    await fleet.ok(
      `: >out/journal; JOURNAL_STREAM=$(stat -c %d:%i out/journal) salt-call -c minions/web1 --local log.error oops 2>>out/journal`,
    );
    expect(fleet.read("out/journal")).toBe("<3>[ERROR   ] oops\n");
  });
});
