// Between an upgrade and its restart, today's commands and workers meet a daemon of release 0.1.0.
import { expect, onTestFinished, test } from "vitest";
import { controlSocketPath } from "../../master/control/client.ts";
import { loadConfig } from "../../shared/config/load.ts";
import { UnknownFunctionError } from "../../shared/errors.ts";
import { serveLocally } from "../../shared/protocol/local-server.ts";
import { WorkerPool } from "../../shared/protocol/worker-pool.ts";
import { QUIET, ROOTS, Site } from "../support/site.ts";

function install(files: Record<string, string> = {}) {
  const site = new Site({ files });
  onTestFinished(() => site.close());
  site.configure("etc/master", { id: "boss", root_dir: "@ROOT@", ...QUIET, ...ROOTS });
  return { site, config: loadConfig("master", { directory: site.path("etc") }) };
}

test("a command that needs a newer daemon says so, and one with a login runs nothing", async () => {
  const { site, config } = install();
  const done: string[] = [];
  const socket = controlSocketPath(config);
  const close = await serveLocally(socket, () => socket, {
    dispatch(method) {
      if (/^cli\.(exec|start|runner)$/.test(method)) return done.push(method);
      throw new UnknownFunctionError(`The control method '${method}' is not available.`);
    },
  });
  onTestFinished(() => close());
  const login = "-a pam --username ann --password wrong";
  for (const command of [`salt ${login} web1 test.ping`, `salt-run ${login} manage.up`, "master ui"]) {
    expect(await site.sh(command)).toMatchObject({ status: 1, stderr: expect.stringContaining("Restart it.") });
  }
  expect(done).toEqual([]);
});

test("a worker renders pillar for it, but begins no run and sends no job", async () => {
  const { config } = install({
    "pillar/top.sls": "base: {'*': [app]}",
    "pillar/app.sls": "port: 80",
  });
  const command = [process.execPath, "dist/bin/master", "--saltern-worker"];
  const pool = new WorkerPool({ size: 1, memoryMiB: 256, command, start: config });
  onTestFinished(() => pool.close());
  const asked: string[] = [];
  const worker = await pool.lease((method) => {
    asked.push(method);
    return method === "jobs.resolve" ? ["web1"] : "20250101000000000000";
  });
  const task = (name: string, params: unknown) => worker.request("task", { number: 1, name, params });
  const pillar = await task("master.pillar", { id: "web1", grains: new Map(), labels: new Map() });
  expect(pillar).toEqual(new Map([["port", 80]]));
  await expect(task("runs.execute", {})).rejects.toThrow(/running is of 0\.1\.0\. Restart it/);
  const call = { function: "saltutil.cmd", args: ["web1", "test.ping"], kwargs: new Map() };
  await expect(task("master.execute", call)).rejects.toThrow(/Restart it/);
  expect(asked).not.toContain("jobs.run");
});
