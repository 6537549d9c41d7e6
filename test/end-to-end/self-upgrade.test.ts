// A fleet of single-file minions, each in a folder of its own, upgrades itself. The tests build on each other.
import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { attempt, namesIn } from "../../minion/grains/system.ts";
import { hashFile } from "../../shared/files/hash.ts";
import { executable, needsExecutables } from "../support/executables.ts";
import { sharedFleet } from "../support/fleet.ts";
import { needsProgram } from "../support/needs.ts";
import { notifySocket } from "../support/notify-socket.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";

/** The real binary with another hash: bytes between Node and the pack, which is found from the file's end. */
function variant(mark: string): Buffer {
  const bytes = fs.readFileSync(executable("minion"));
  const pack = bytes.length - 4 - bytes.readUInt32LE(bytes.length - 4);
  return Buffer.concat([bytes.subarray(0, pack), Buffer.from(mark), bytes.subarray(pack)]);
}

describe.runIf(needsExecutables() && needsProgram("systemd-notify", "perl"))("minion.upgrade", () => {
  const fleet = sharedFleet({ minions: ["script"], masterOptions: { minion_binary: "@ROOT@/offered" } });
  let systemd: Awaited<ReturnType<typeof notifySocket>>;
  let [old, offered] = ["", ""];

  const installed = (id: string) => hashFile(fleet.path(`bin/${id}/minion`));
  const folderOf = (id: string) => fs.readdirSync(fleet.path(`bin/${id}`));
  const daemonOf = async (id: string) =>
    (await fleet.json<Record<string, number>>(`salt ${id} grains.get pid --out=json`))[id];
  const parentOf = (pid: number) => Number(/PPid:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  const isAlive = (pid: number) => fleet.processes().includes(pid);

  const exeOf = (pid: number) => attempt(() => fs.readlinkSync(`/proc/${pid}/exe`)) ?? "";
  const onTrial = () =>
    until("the new binary", () => fleet.processes().find((pid) => exeOf(pid).includes(".saltern-upgrade")));

  async function upgrade(words: string) {
    const { status, stdout, stderr } = await fleet.sh(`master run minion.upgrade ${words} --out=json`);
    if (!/^\{/m.test(stdout)) throw new Error(stdout + stderr);
    return { status, ...JSON.parse(stdout.slice(stdout.search(/^\{/m))) };
  }

  /** The next binary to start on `a` finds no master. The running one keeps its configuration. */
  const misdirect = async () => fleet.write("minions/a/minion.d/x.conf", `master_port: ${await claimPort()}\n`);
  const redirect = () => fleet.write("minions/a/minion.d/x.conf", "");

  beforeAll(async () => {
    systemd = await notifySocket(fleet, "a");
    fleet.write("offered", variant("second"));
    for (const id of ["a", "b"]) {
      fs.mkdirSync(fleet.path(`bin/${id}`), { recursive: true });
      fs.copyFileSync(executable("minion"), fleet.path(`bin/${id}/minion`));
    }
    const [a, b] = [fleet.path("bin/a/minion"), fleet.path("bin/b/minion")];
    await fleet.addMinion("a", { command: ["env", `NOTIFY_SOCKET=${systemd.file}`, a, "serve"], accept: false });
    await fleet.addMinion("b", { command: [b, "serve", "-d", "--pid-file", fleet.path("b.pid")], accept: false });
    await until("b in the background", () => fleet.read("b.pid"));
    // The command that started it ends by itself.
    await fleet.stop("b", "SIGCONT");
    await fleet.accept(["a", "b"]);
    [old, offered] = [await installed("a"), await hashFile(fleet.path("offered"))];
  });

  test("a dry run says who would be upgraded, and who cannot be", async () => {
    expect(await upgrade("'*' test=True batch=100%")).toEqual({
      ...{ status: 1, sha256: offered, outdated: ["a", "b"] },
      failed: { script: expect.stringContaining("not a single file") },
    });
  });

  test("what is not a working minion for this CPU is refused, and leaves nothing", async () => {
    const foreign = variant("").subarray(0, 4096);
    foreign.writeUInt16LE(243, 18);
    fleet.write("salt/foreign", foreign);
    fleet.write("salt/text", "#!/bin/sh\n");
    fleet.write("salt/true", fs.readFileSync("/bin/true"));
    fleet.write("salt/false", fs.readFileSync("/bin/false"));
    for (const [words, why] of [
      ["source=salt://foreign", "is for riscv, and this minion runs on"],
      ["source=salt://text", "not a Linux executable"],
      ["source=salt://true", "not a Saltern minion"],
      ["source=salt://false", "does not run here"],
      ["sha256=abc", `has the SHA-256 ${offered}, not abc`],
    ]) {
      const { status, stdout } = await fleet.sh(`salt a minion.upgrade ${words}`);
      expect([status, stdout]).toEqual([1, expect.stringContaining(why)]);
    }
    expect(folderOf("a")).toEqual(["minion"]);
  });

  test("a binary that cannot connect is rolled back, and the next batch is not tried", async () => {
    await misdirect();
    expect(await upgrade("a,b tgt_type=list connect_timeout=1")).toEqual({
      ...{ status: 1, sha256: offered, not_tried: ["b"] },
      failed: { a: expect.stringContaining("Rolled back. The new binary did not connect within 1 s.") },
    });
    redirect();
    expect([await installed("a"), folderOf("a"), await daemonOf("a")]).toEqual([old, ["minion"], fleet.pid("a")]);
  });

  test("a binary that does not start is rolled back, with its reason", async () => {
    const key = "minions/a/run/etc/saltern/pki/minion/minion.key";
    const good = fleet.read(key);
    fleet.write(key, "damaged");
    const result = upgrade("a");
    await until("the rollback", () => fleet.read("a.log").includes("Rolled back. The new binary ended"));
    fleet.write(key, good);
    expect((await result).failed.a).toMatch(/ended with status 1 before it had connected.*This key is damaged/);
    expect(await installed("a")).toBe(old);
  });

  test("a machine that loses power during the trial starts the old binary, and the master is told", async () => {
    await misdirect();
    const before = fleet.read("a.log").length;
    const result = upgrade("a connect_timeout=600");
    await until("the trial", () => fleet.read("a.log").slice(before).includes("Cannot use the master"));
    const candidate = await onTrial();
    process.kill(-fleet.pid("a"), "SIGKILL");
    await fleet.kill("a");
    await until("its end", () => namesIn(`/proc/${candidate}/task`).length < 2);
    redirect();
    await fleet.start("a");
    expect((await result).failed.a).toContain("restarted before the new binary had connected");
    expect([await installed("a"), folderOf("a")]).toEqual([old, ["minion"]]);
  });

  test("the fleet comes back on the new binary, and a running job survives", async () => {
    const wait = "touch $ROOT/out/began; until [ -e $ROOT/out/go ]; do sleep 0.05; done; echo finished";
    const job = fleet.begin(`salt a cmd.run '${wait}' --out=json`);
    await until("the job", () => fs.existsSync(fleet.path("out/began")));
    const keeper = Number(fleet.read("b.pid"));
    expect(await upgrade("a,b tgt_type=list")).toEqual({ status: 0, sha256: offered, upgraded: ["a", "b"] });
    fleet.write("out/go", "");
    expect(JSON.parse((await job.finished).stdout)).toEqual({ a: "finished" });
    for (const id of ["a", "b"]) expect([await installed(id), folderOf(id)]).toEqual([offered, ["minion"]]);
    expect([Number(fleet.read("b.pid")), parentOf(await daemonOf("b"))]).toEqual([keeper, keeper]);
    expect(await upgrade("a,b tgt_type=list")).toEqual({ status: 0, sha256: offered, current: ["a", "b"] });
  });

  test("later upgrades and rollbacks add no process", async () => {
    fleet.write("offered", variant("the third"));
    await misdirect();
    const before = fleet.read("a.log").length;
    const result = upgrade("a connect_timeout=600");
    await until("the trial", () => fleet.read("a.log").slice(before).includes("Cannot use the master"));
    redirect();
    process.kill(await onTrial(), "SIGKILL");
    expect((await result).failed.a).toContain("was killed by SIGKILL");
    expect(await installed("a")).toBe(offered);
    expect(await upgrade("a")).toMatchObject({ status: 0, upgraded: ["a"] });
    expect(parentOf(await daemonOf("a"))).toBe(fleet.pid("a"));
  });

  test("the service's process still answers signals, and takes the daemon with it", async () => {
    const [a, b] = [await daemonOf("a"), await daemonOf("b")];
    expect(systemd.states()).not.toContain("STOPPING");
    process.kill(fleet.pid("a"), "SIGHUP");
    await until("the reload", () => systemd.states().slice(-2).join() === "RELOADING,READY");
    await fleet.stop("a");
    expect(isAlive(a)).toBe(false);
    await until("the stop", () => systemd.states().at(-1) === "STOPPING");
    process.kill(Number(fleet.read("b.pid")), "SIGKILL");
    await until("the orphan's end", () => !isAlive(b));
  });
});
