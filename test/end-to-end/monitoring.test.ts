import { expect, test } from "vitest";
import { testMaster } from "../support/master.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";
import { ScriptedMinion } from "../support/scripted-minion.ts";

test("metrics follow the fleet, and health follows the store", async () => {
  const port = await claimPort();
  const get = (path: string, method = "GET") => fetch(`http://127.0.0.1:${port}${path}`, { method });
  const { master, ...running } = await testMaster({ metrics_port: port });
  const [web, stranger] = [new ScriptedMinion("web"), new ScriptedMinion("stranger")];
  await master.keys.add("web", web.identity.publicKey);
  await Promise.all([web.greet(running.port), stranger.greet(running.port)]);
  await web.settle();
  const started = new Promise<string>((resolve) => {
    web.onJob = ({ jid }) => {
      resolve(jid);
      return "started";
    };
  });
  const call = { function: "test.ping", args: [], kwargs: new Map() };
  await master.jobs.publish({ call, target: { expression: "*", type: "glob" }, user: "root" });
  const jid = await started;
  expect(await (await get("/metrics")).text()).toContain("\nsaltern_jobs_active 1\n");
  await web.ask("result", { jid, value: false, retcode: 1 });

  expect((await (await get("/metrics")).text()).split("\n")).toEqual(
    expect.arrayContaining([
      'saltern_keys{status="accepted"} 1',
      'saltern_keys{status="pending"} 1',
      "saltern_minions_connected 1",
      'saltern_job_verdicts_total{verdict="failed"} 1',
      "# TYPE saltern_job_verdicts_total counter",
    ]),
  );
  const answers = await Promise.all([get("/health"), get("/other"), get("/metrics", "POST")]);
  expect(answers.map(({ status }) => status)).toEqual([200, 404, 405]);

  await expect(testMaster({ metrics_port: port })).rejects.toThrow("Cannot serve metrics");
  const { write } = master.store;
  master.store.write = () => Promise.reject(new Error("the disk is full"));
  await until("bad health", async () => (await get("/health")).status === 503);
  expect((await get("/metrics")).status).toBe(200);
  master.store.write = write;
  await until("good health", async () => (await get("/health")).status === 200);
});
