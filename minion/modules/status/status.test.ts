import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import os from "node:os";
import { expect, onTestFinished, test } from "vitest";
import { call } from "../../../shared/functions/call.ts";
import { toPlain, type Value } from "../../../shared/values/value.ts";
import { testContext } from "../../../test/support/context.ts";
import { needsProgram } from "../../../test/support/needs.ts";

const ask = async (name: string, ...args: Value[]) => toPlain(await call(testContext(), name, args));
const number = expect.any(Number);

test.runIf(needsProgram("w"))("the machine's readings have Salt's shapes", async () => {
  expect(await ask("status.all_status")).toMatchObject({
    cpustats: { cpu: { idle: number }, btime: await ask("ps.boot_time") },
    diskusage: { "/": { total: number } },
    loadavg: { "15-min": number },
    meminfo: { MemTotal: { value: expect.stringMatching(/^\d+$/), unit: "kB" } },
    netdev: { lo: { iface: "lo", tx_compressed: 0 } },
    netstats: { TcpExt: { SyncookiesSent: number } },
    uptime: { seconds: number, since_iso: expect.stringMatching(/^\d{4}-.*\.\d{6}$/) },
    vmstats: { pgfault: number },
    w: expect.any(Array),
  });
  expect(await ask("status.version")).toContain(os.release());
  expect(await ask("ps.virtual_memory")).toMatchObject({
    total: await ask("ps.total_physical_memory"),
    percent: number,
  });
  expect(await ask("ps.cpu_percent", 0, true)).toHaveLength(Number(await ask("ps.num_cpus")));
  expect(await ask("ps.network_io_counters", "no-such")).toBe(false);
  expect(await ask("ps.top", 1, 0)).toMatchObject([{ pid: number, cpu: { user: number }, mem: { rss: number } }]);
  const chosen = testContext({ options: { "status.meminfo.custom": ["MemTotal", "Other"] } });
  expect(toPlain(await call(chosen, "status.custom"))).toMatchObject({ MemTotal: { unit: "kB" }, Other: "UNKNOWN" });
});

test("a process is found, described and ended", async () => {
  const mark = `mark (${process.pid}) here`;
  const child = spawn(process.execPath, ["-e", "console.log(); process.stdin.resume()", mark], { env: { KEY: "a=b" } });
  onTestFinished(() => void child.kill());
  await once(child.stdout, "data");
  const pid = Number(child.pid);
  expect(await ask("ps.pgrep", mark, null, true)).toEqual([pid]);
  expect(await ask("status.pid", `mark .${process.pid}. here`)).toBe(String(pid));
  expect(await ask("ps.proc_info", pid, ["ppid", "environ"])).toMatchObject({
    ppid: process.pid,
    environ: { KEY: "a=b" },
  });
  expect(await ask("ps.proc_info", pid)).not.toHaveProperty("environ");
  const ended = once(child, "exit");
  expect(await ask("ps.kill_pid", pid, 9)).toBe(true);
  expect(await ended).toEqual([null, "SIGKILL"]);
  await expect(ask("ps.proc_info", 0)).rejects.toThrow(/above 0/);
});

test("sockets are listed with their ends and their programs", async () => {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as net.AddressInfo;
  const client = net.connect(port, "127.0.0.1");
  onTestFinished(() => void client.destroy());
  onTestFinished(() => void server.close());
  await Promise.all([once(server, "connection"), once(client, "connect")]);
  // The kernel may skip a row of a table that changes while it is read.
  const eventually = (name: string, ...args: Value[]) => expect.poll(() => ask(name, ...args), { timeout: 60_000 });
  const listening = { "local-address": `127.0.0.1:${port}`, "remote-address": "0.0.0.0:*", state: "LISTEN" };
  await eventually("network.netstat").toContainEqual(
    expect.objectContaining({ ...listening, program: expect.stringMatching(`^${process.pid}/`) }),
  );
  await eventually("status.master", `127.0.0.1:${port}`).toBe(true);
});
