import { expect, test } from "vitest";
import { optional, rest, secret, text } from "../../shared/functions/args.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { MASK, maskAnswer, maskCall } from "../../shared/functions/secrets.ts";
import { toJson } from "../../shared/values/json.ts";
import { type Data, toDict, toPlain } from "../../shared/values/value.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { Jids } from "./jid.ts";
import type { JobRequest } from "./jobs.ts";

const call = { function: "cmd.run", args: ["deploy"], kwargs: new Map() };
const publish = ({ master }: TestMaster, more: Partial<JobRequest> = {}) =>
  master.jobs.publish({ call, target: { expression: "*", type: "glob" }, user: "ann", ...more });
const statuses = (replies: readonly Reply[] = []) => replies.map(({ status }) => status);

async function fleetOfOne(options: Record<string, Data> = {}) {
  const site = await testMaster({ auto_accept: true, ...options });
  return { site, minion: await new ScriptedMinion("web1").join(site.port) };
}

const running = (site: TestMaster) =>
  until("the start", async () => (await site.master.jobs.active())[0]?.running.length);

async function drop(site: TestMaster, minion: ScriptedMinion): Promise<void> {
  minion.link.peer.close();
  await until("the drop", async () => !(await site.master.minions.get("web1"))?.connected);
}

test("a job is stored before it is sent, and ends with a verdict and an event for each minion", async () => {
  const { site, minion } = await fleetOfOne();
  const other = await new ScriptedMinion("web2").join(site.port);
  const job = await publish(site);
  expect(await minion.received(job.jid)).toMatchObject({ call, user: "ann" });
  expect(await site.master.jobs.find(job.jid)).toMatchObject({ minions: ["web1", "web2"], replies: [] });
  await other.answer(job.jid, "no", 3);
  await minion.answer(job.jid, "done");
  await minion.answer(job.jid, "again", 1);

  const heard: string[] = [];
  expect(statuses(await job.wait((reply) => heard.push(reply.minion)))).toEqual(["succeeded", "failed"]);
  expect([heard, await site.master.jobs.active()]).toEqual([["web2", "web1"], []]);
  expect((await site.events(`salt/job/${job.jid}/*`)).map(({ data }) => toPlain(data))).toMatchObject([
    { fun: "cmd.run", arg: ["deploy"], tgt: "*", tgt_type: "glob", minions: ["web1", "web2"], user: "ann" },
    { id: "web2", return: "no", retcode: 3, success: false },
    { id: "web1", return: "done", retcode: 0, success: true, fun_args: ["deploy"] },
  ]);
});

test("a minion that was away is unreachable, and is not sent the job when it returns", async () => {
  const { site, minion } = await fleetOfOne();
  await drop(site, minion);
  expect(statuses(await (await publish(site, { timeoutSeconds: 0.01 })).wait())).toEqual(["unreachable"]);
  await minion.join(site.port);
  expect(minion.jobs).toEqual([]);
});

test("silence times out, and a late result is kept but changes no verdict", async () => {
  const { site, minion } = await fleetOfOne({ gather_job_timeout: 0 });
  minion.onJob = () => new Promise(() => {});
  const job = await publish(site, { timeoutSeconds: 0.01 });
  expect(statuses(await job.wait())).toEqual(["timed out"]);
  const { startBy } = await minion.received(job.jid);
  await until("the minion to see that it is too late", () => minion.link.peer.remoteNow() > startBy);
  await minion.answer(job.jid, "after all");
  const record = await site.master.jobs.find(job.jid);
  expect([statuses(record?.replies), record?.late[0]?.value]).toEqual([["timed out"], "after all"]);
});

test("a link that drops and returns loses nothing, and no job starts twice", async () => {
  const { site, minion } = await fleetOfOne();
  const before = await publish(site, { patient: true });
  await running(site);
  await drop(site, minion);
  const meanwhile = await publish(site, { patient: true });
  await minion.join(site.port, { jobs: [before.jid] });
  expect(minion.jobs.map(({ jid }) => jid)).toEqual([before.jid, meanwhile.jid]);
  for (const job of [before, meanwhile]) {
    await minion.answer(job.jid, true);
    expect(statuses(await job.wait())).toEqual(["succeeded"]);
  }
});

test("a job is lost, and not repeated, when its minion returns with a new log or no record of it", async () => {
  const gone = await fleetOfOne();
  const jid = gone.site.master.jobs.newJid();
  await publish(gone.site, { jid });
  await gone.minion.received(jid);
  const restarted = await gone.site.restart();
  await gone.minion.join(restarted.port, { ledger: "wiped" });
  expect(statuses(await (await publish(restarted, { jid })).wait())).toEqual(["lost"]);
  expect(gone.minion.jobs).toHaveLength(1);

  const { site, minion } = await fleetOfOne();
  const job = await publish(site);
  await running(site);
  await minion.join(site.port);
  expect([statuses(await job.wait()), minion.jobs.length]).toEqual([["lost"], 1]);
});

test("after a restart, the same jid attaches to its job, whether it ran, was running or was never sent", async () => {
  const { site, minion } = await fleetOfOne();
  const [done, going, unsent] = [0, 1, 2].map(() => site.master.jobs.newJid()) as [string, string, string];
  await Promise.all([done, going, going].map((jid) => publish(site, { jid, patient: true })));
  await Promise.all([minion.received(done), minion.received(going)]);
  await minion.answer(done, "first");
  await drop(site, minion);
  await publish(site, { jid: unsent, patient: true });

  const again = await site.restart();
  const jobs = await Promise.all([done, going, unsent].map((jid) => publish(again, { jid, patient: true })));
  await minion.join(again.port, { jobs: [going] });
  await Promise.all([minion.answer(going, "second"), minion.answer(unsent, "third")]);
  const replies = await Promise.all(jobs.map((job) => job.wait()));
  expect(replies.flat().map(({ value }) => value)).toEqual(["first", "second", "third"]);
  expect(minion.jobs.map(({ jid }) => jid)).toEqual([done, going, unsent]);
  expect(again.master.jobs.newJid() > unsent).toBe(true);
});

test("a cancel stops what is unsent, and reaches a minion that was away, even across a restart", async () => {
  const { site, minion } = await fleetOfOne();
  const sent = await publish(site, { patient: true });
  await running(site);
  await drop(site, minion);
  const unsent = await publish(site, { patient: true });
  await site.master.jobs.cancel(unsent.jid);
  expect(await site.master.jobs.cancel(sent.jid, { force: true })).toEqual(["web1"]);
  expect(await unsent.wait()).toMatchObject([{ status: "failed", value: expect.stringContaining("cancelled") }]);
  await minion.join((await site.restart()).port, { jobs: [sent.jid] });
  expect([minion.cancels, minion.jobs.length]).toEqual([[{ jid: sent.jid, force: true }], 1]);
});

test("deleting a key ends its jobs, and only finished jobs expire", async () => {
  const { site } = await fleetOfOne();
  const { keys, jobs, records } = site.master;
  const job = await publish(site);
  expect(await records.expire(Number.MAX_SAFE_INTEGER)).toBe(false);
  await keys.delete(await keys.list());
  expect(statuses(await job.wait())).toEqual(["lost"]);
  expect(statuses(await (await publish(site, { minions: ["web1"] })).wait())).toEqual(["unreachable"]);
  await records.expire(Number.MAX_SAFE_INTEGER);
  expect(await jobs.list()).toEqual([]);
});

test("secrets reach the minion, and no event or listing", async () => {
  const { site, minion } = await fleetOfOne();
  const kwargs = toDict({ pillar: { db: "swordfish" } });
  const job = await publish(site, { call: { function: "pillar.items", args: [], kwargs } });
  expect((await minion.received(job.jid)).call.kwargs).toEqual(kwargs);
  await minion.answer(job.jid, toDict({ db: "swordfish" }));
  const shown = [
    ...(await site.events("*")).map(({ data }) => data),
    ...(await site.master.jobs.list()).map((one) => one.call.kwargs),
  ];
  expect(toJson(shown)).toContain(MASK);
  expect(toJson(shown)).not.toContain("swordfish");
});

test("secrets are found by position, alias and name, at any depth", () => {
  const signature = {
    args: { name: text(), key: secret(text()), more: rest(text()), pin: optional(secret(text())) },
    aliases: { code: "pin" },
  };
  const kwargs = toDict({ code: 1234, kwarg: { db_password: "x", port: 5432 }, bypass: true });
  const masked = maskCall({ function: "f", args: ["a", "b", "c", "token=d"], kwargs }, signature);
  expect(masked.args).toEqual(["a", MASK, "c", `token=${MASK}`]);
  expect(toPlain(masked.kwargs)).toEqual({ code: MASK, kwarg: { db_password: MASK, port: 5432 }, bypass: true });
});

test("job ids rise, even when the clock is behind", () => {
  const jids = new Jids("30000101000000000000");
  expect([jids.next(), jids.next()]).toEqual(["30000101000000000001", "30000101000000000002"]);
  expect(new Jids().next()).toMatch(/^20\d{18}$/);
});

test("a job that a minion reports is listed, and its function cannot add a level to a tag", async () => {
  const { site, minion } = await fleetOfOne();
  const value = { "test_|-a_|-a_|-nop": { result: false } };
  const params = toDict({ fun: "x/ret/db1", arg: ["a"], kwarg: {}, value, retcode: 2 });
  const jid = String(await minion.ask("ask", { method: "jobs.report", params }));
  expect(await site.master.jobs.find(jid)).toMatchObject({ user: "minion:web1", replies: [{ status: "failed" }] });
  const events = await site.events("salt/job/*");
  expect(events.map(({ tag }) => tag.split(jid)[1])).toEqual(["/ret/web1", "/sub/web1/error/x_ret_db1"]);
  expect(toPlain(events[0]?.data ?? null)).toMatchObject({ id: "web1", tgt: "web1", arg: ["a"] });
});

test("a minion cannot write the pillar that targets go by", async () => {
  const { site, minion } = await fleetOfOne();
  site.master.compilePillar = async (_, { override } = {}) => override ?? new Map();
  await expect(minion.ask("pillar", { override: toDict({ role: "db" }), inForce: true })).rejects.toThrow("override");
  expect(await site.master.minions.resolve({ expression: "role:db", type: "pillar" })).toEqual([]);
});

test("a secret answer is masked also when another function carries it", () => {
  const shown = (name: string, args: string[], kwargs = {}) =>
    maskAnswer({ function: name, args, kwargs: toDict(kwargs) }, "answer");
  expect([
    shown("sdb.get", ["sdb://vault/key"]),
    shown("runner.salt.cmd", ["pillar.items"]),
    shown("publish.publish", ["*"], { fun: "config.get" }),
    shown("saltutil.wheel", ["key.gen"]),
    shown("runner.salt.cmd", ["test.ping"]),
    shown("test.echo", ["pillar.items"]),
  ]).toEqual([MASK, MASK, MASK, MASK, "answer", "answer"]);
});
