import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { until } from "../../test/support/scratch.ts";
import { type PoolOptions, WorkerLostError, WorkerPool } from "./worker-pool.ts";

const WORKER = `
import { connectToParent } from "./worker-pool.ts";
const tasks = {
  start() {},
  pid: () => process.pid,
  ask: () => parent.request("question"),
  die: () => process.kill(process.pid, "SIGKILL"),
};
const parent = connectToParent({ dispatch: (name) => tasks[name]() });
parent.closed.then(() => process.exit(0));
`;

let folder = "";
beforeAll(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "saltern-test-"));
  const stdin = { contents: WORKER, resolveDir: import.meta.dirname };
  buildSync({
    stdin,
    bundle: true,
    platform: "node",
    outfile: `${folder}/worker.cjs`,
    external: ["msgpackr-extract"],
    logLevel: "error",
  });
});
afterAll(() => fs.rmSync(folder, { recursive: true }));

function poolOf(options: Partial<PoolOptions> = {}): WorkerPool {
  const command = [process.execPath, `${folder}/worker.cjs`];
  const pool = new WorkerPool({ size: 1, memoryMiB: 64, idleMs: 600_000, command, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

test("tasks beyond the size wait for the same worker, and one that dies costs one task", async () => {
  const pool = poolOf();
  const [first, second] = await Promise.all([pool.run("pid", null), pool.run("pid", null)]);
  expect(second).toBe(first);
  const [dying, next] = [pool.run("die", null), pool.run("pid", null)];
  await expect(dying).rejects.toEqual(new WorkerLostError("Its worker process was killed by SIGKILL."));
  expect(await next).not.toBe(first);
});

test("a worker that waits aside holds no place", async () => {
  const pool = poolOf();
  const lease = await pool.lease(() => lease.aside(pool.run("pid", null)));
  expect(await lease.request("ask")).not.toBe(lease.pid);
  lease.release();
});

test("an idle worker is retired", async () => {
  const pid = await poolOf({ idleMs: 1 }).run("pid", null);
  await until("the worker to end", () => !fs.existsSync(`/proc/${pid}`));
});

test("a spare worker is retired sooner than the last", async () => {
  const pool = poolOf({ size: 2, spareMs: 1 });
  const leases = [await pool.lease(), await pool.lease()];
  for (const lease of leases) lease.release();
  await until("the spare worker to end", () => !fs.existsSync(`/proc/${leases[0].pid}`));
  expect(await pool.run("pid", null)).toBe(leases[1].pid);
});

test("a program that cannot start is an error, and frees its place", async () => {
  const pool = poolOf({ command: [`${folder}/absent`] });
  for (const _ of [1, 2]) await expect(pool.run("pid", null)).rejects.toThrow(/could not be started/);
});

test("a task does not wait behind another lane's backlog", async () => {
  const [pool, order] = [poolOf(), [] as string[]];
  const work = async (lane: string): Promise<void> => {
    const lease = await pool.lease(undefined, [lane]);
    order.push(lane);
    lease.release();
  };
  await Promise.all(["many", "many", "many", "many", "one"].map(work));
  expect(order).toEqual(["many", "many", "one", "many", "many"]);
});
