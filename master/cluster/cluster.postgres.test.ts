// Masters in this process, on one database, with scripted minions. test/end-to-end has them as real processes.
import fs from "node:fs";
import path from "node:path";
import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { ownFolder } from "../../shared/config/config.ts";
import { optionsDict } from "../../shared/config/options-dict.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { type Data, toDict } from "../../shared/values/value.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { scratch, until } from "../../test/support/scratch.ts";
import { newIdentity, ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { databaseOf, queryAt, storePlaceIn } from "../../test/support/stores.ts";
import { accessOf } from "../access/access.ts";
import type { JobRequest } from "../jobs/jobs.ts";
import { Locks } from "../runs/locks.ts";
import { openStore } from "../store/open.ts";

const call = { function: "cmd.run", args: ["deploy"], kwargs: new Map() };
const publish = ({ master }: TestMaster, more: Partial<JobRequest> = {}) =>
  master.jobs.publish({ call, target: { expression: "*", type: "glob" }, user: "ann", ...more });
const verdicts = (replies: readonly Reply[]) => replies.map(({ status, value }) => `${status}: ${value}`);
const started = (site: TestMaster) =>
  until("the start", async () => (await site.master.jobs.active())[0]?.running.length);

/** From now on it waits for no minion, but for the `reconnect_grace`. */
function loseAllPatience({ master }: TestMaster): void {
  const written = new Map([...master.config.written, ...toDict({ timeout: 0, gather_job_timeout: 0 })]);
  master.reconfigure({ ...master.config, written });
}

function gate(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  return { opened: new Promise((resolve) => (open = resolve)), open };
}

/** Its store does nothing until the function that this gives is called. */
async function stall({ master: { store } }: TestMaster): Promise<() => void> {
  const [begun, ended] = [gate(), gate()];
  await store.write(async () => {});
  void store.read(() => Promise.all([begun.open(), ended.opened]));
  await begun.opened;
  return ended.open;
}

/** The first leads. The others get a copy of its key, which is quicker than asking for it. */
async function clusterOf(count: number, more: Record<string, Data> = {}) {
  const root = scratch();
  const options = { store: await databaseOf(root), auto_accept: true, ...more };
  const first = await testMaster(options, root);
  const key = `${ownFolder(first.master.config, "keys")}/store.key`;
  const join = () => testMaster(options, scratch({ [path.relative(root, key)]: fs.readFileSync(key, "utf8") }));
  const sites = [first];
  while (sites.length < count) sites.push(await join());
  return { sites, options, join };
}

test("masters that start together on an empty database end with one key of each kind", async () => {
  const store = await databaseOf(scratch());
  const sites = await Promise.all([1, 2, 3].map(() => testMaster({ store })));
  expect(new Set(sites.map(({ master }) => master.identity.fingerprint)).size).toBe(1);
  await sites[0].master.bus.fire("hello", { from: "first" });
  for (const site of sites) expect((await site.events("hello"))[0].data.get("from")).toBe("first");
  const rotated = await sites[1].master.identity.rotate();
  await until("the rotation", () => sites.every(({ master }) => master.identity.fingerprint === rotated));
  const jids = sites.flatMap(({ master }) => Array.from({ length: 200 }, () => master.jobs.newJid()));
  expect(new Set(jids).size).toBe(600);
});

test("a link from one master signs in on the other, and signing out there ends a stream here", async () => {
  const [a, b] = (await clusterOf(2)).sites.map(({ master }) => ({ ...master, access: accessOf(master) }));
  const { token } = await b.access.redeemLink(await a.access.createLink("ann"), "127.0.0.1");
  const valid = (await a.access.principal(token, "127.0.0.1")).whileValid(a.stopping);
  await b.access.signOut(token, "127.0.0.1");
  expect(await a.access.principal(token, "127.0.0.1")).toBeUndefined();
  await until("the end of the stream", () => valid.aborted);
  expect((await a.access.log.list({ limit: 9 })).map(({ action }) => action).sort()).toEqual([
    "link",
    "sign-in",
    "sign-out",
  ]);
});

test("a key is decided on one master, and counts on the other at once", async () => {
  const [a, b] = (await clusterOf(2, { auto_accept: false })).sites;
  const minion = new ScriptedMinion("web1");
  expect(await minion.greet(b.port)).toBe("pending");
  await a.master.keys.accept(await a.master.keys.list());
  await until("the acceptance", () => minion.wasAccepted);
  await minion.settle({ grains: { role: "shop" } });
  expect(await a.master.minions.resolve({ expression: "role:shop", type: "grain" })).toEqual(["web1"]);
  await a.master.keys.delete(await a.master.keys.list());
  await minion.link.peer.closed;
  expect(await b.master.keys.list()).toEqual([]);
});

test("of two keys for one id that reach two masters together, one is accepted", async () => {
  const { sites } = await clusterOf(2);
  for (const id of ["a", "b", "c", "d", "e"]) {
    const offer = () => ({ id, address: "", publicKey: Buffer.from(newIdentity(id).publicKey).toString("base64") });
    await Promise.all(sites.map(({ master }) => master.keys.offer(offer())));
  }
  const [one, other] = await Promise.all(sites.map(({ master }) => master.keys.list()));
  expect(one).toEqual(other);
  expect(one.map(({ status }) => status)).toEqual(Array(5).fill(["accepted", "denied"]).flat());
});

test("a job reaches every master's minions, and can be cancelled on any", async () => {
  const { sites, join } = await clusterOf(2);
  const minions = [
    await new ScriptedMinion("web1").join(sites[0].port),
    await new ScriptedMinion("web2").join(sites[1].port),
  ];
  const latecomer = await join();
  const job = await publish(latecomer);
  for (const minion of minions) await minion.received(job.jid);
  expect(await sites[0].master.jobs.active()).toMatchObject([{ jid: job.jid, running: ["web1", "web2"] }]);
  await minions[0].answer(job.jid, "one");
  expect(await sites[0].master.jobs.cancel(job.jid, { force: true })).toEqual(["web2"]);
  await until("the cancel", () => minions[1].cancels.length);
  const attached = await publish(sites[1], { jid: job.jid });
  await minions[1].answer(job.jid, "killed", 1);
  for (const one of [job, attached]) expect(verdicts(await one.wait())).toEqual(["succeeded: one", "failed: killed"]);
  for (const site of sites) expect(await site.events(`salt/job/${job.jid}/*`)).toHaveLength(3);
});

test("a job follows its minion to another master, which is believed over the link that it left", async () => {
  const [a, b, c] = (await clusterOf(3)).sites;
  const minion = await new ScriptedMinion("web1").join(b.port);
  const job = await publish(a);
  await started(a);
  const stale = minion.ask;
  await minion.greet(b.port);
  await minion.ask("introduce", { process: "first", grains: toDict({}) });
  const stalled = minion.ask;
  await minion.join(c.port, { jobs: [job.jid] });
  await until("the move", async () => (await b.master.minions.get("web1")).via);
  await expect(stalled("reconcile", { ledger: "first", jobs: [] })).rejects.toThrow("connection ended");
  await expect(stale("labels", {})).rejects.toThrow("connection ended");
  await minion.answer(job.jid, "done");
  expect([verdicts(await job.wait()), minion.jobs.length]).toEqual([["succeeded: done"], 1]);
});

test("a master that was removed commits nothing, and the leader finishes its jobs without starting one twice", async () => {
  const { sites, options } = await clusterOf(3);
  const [a, b, c] = sites;
  const [running, unsent] = [await new ScriptedMinion("web1").join(b.port), new ScriptedMinion("web2")];
  await unsent.join(c.port);
  unsent.onJob = () => new Promise(() => {});
  const { jid } = await publish(c);
  await Promise.all([running.received(jid), unsent.received(jid)]);
  await queryAt(options.store, `delete from masters where id = '${c.master.cluster.self}'`);
  await expect(c.master.bus.fire("stale", {})).rejects.toThrow(/lost its lease|stopping/);
  await c.expelled;
  await running.answer(jid, "done");
  unsent.onJob = () => "started";
  unsent.jobs.length = 0;
  await unsent.join(b.port);
  await unsent.received(jid);
  await unsent.answer(jid, "done too");
  expect(verdicts((await a.master.jobs.find(jid)).replies)).toEqual(["succeeded: done", "succeeded: done too"]);
  expect([running.jobs.length, await a.events("stale")]).toEqual([1, []]);
});

test("a result that reaches its job's master as that stops goes to the next", async () => {
  const [a, b] = (await clusterOf(2)).sites;
  const minion = await new ScriptedMinion("web1").join(b.port);
  const { jid } = await publish(a);
  await started(a);
  const { jobs, cluster } = a.master;
  vi.spyOn(jobs, "receive").mockImplementationOnce((...result) => {
    // The last messages of a busy master still take others along.
    cluster?.messages.tell({ name: "busy" }, null);
    void a.stop();
    return jobs.receive(...result);
  });
  await minion.answer(jid, "done");
  expect(verdicts((await b.master.jobs.find(jid)).replies)).toEqual(["succeeded: done"]);
});

test("a fault of the job's master is not passed on as a refusal, for which a minion would drop its result", async () => {
  const [a, b] = (await clusterOf(2)).sites;
  const minion = await new ScriptedMinion("web1").join(b.port);
  const { jid } = await publish(a);
  await started(a);
  vi.spyOn(a.master.jobs, "receive").mockRejectedValueOnce(new Error("a passing fault"));
  const fault = await minion.answer(jid, "done").catch((error) => error);
  expect([fault.message, fault.constructor]).toEqual(["a passing fault", Error]);
});

test("a minion whose master has gone gets the reconnect_grace to find another", async () => {
  const [a, b] = (await clusterOf(2)).sites;
  const minion = await new ScriptedMinion("web1").join(b.port);
  const job = await publish(a);
  await started(a);
  loseAllPatience(a);
  await b.stop();
  await until("the end of the route", () => !a.master.links.serving("web1"));
  await minion.join(a.port, { jobs: [job.jid] });
  await minion.answer(job.jid, "done");
  expect(verdicts(await job.wait())).toEqual(["succeeded: done"]);
});

test("a master that is behind with its messages reads them before it gives a minion up", async () => {
  const [a, b] = (await clusterOf(2, { cluster_lease: 600 })).sites;
  const minion = await new ScriptedMinion("web1").join(a.port);
  const job = await publish(a);
  await started(a);
  loseAllPatience(a);
  const goOn = await stall(a);
  minion.link.peer.close();
  await minion.join(b.port, { jobs: [job.jid] });
  await b.master.store.write(async () => {});
  goOn();
  await minion.answer(job.jid, "done");
  expect(verdicts(await job.wait())).toEqual(["succeeded: done"]);
});

test("the leader takes over from a master that came and went while it was stalled", async () => {
  const { sites, join } = await clusterOf(1, { cluster_lease: 600 });
  const goOn = await stall(sites[0]);
  const visitor = await join();
  await new ScriptedMinion("web1").join(visitor.port);
  const { jid } = await publish(visitor);
  await visitor.stop();
  goOn();
  await until("the takeover", () => sites[0].master.jobs.owns(jid));
});

test("a job can be cancelled while it is being taken over", async () => {
  const [a, b] = (await clusterOf(2)).sites;
  const minion = await new ScriptedMinion("web1").join(a.port);
  const { jid } = await publish(b);
  await started(b);
  const [{ records, jobs }, reading] = [a.master, gate()];
  const flight = vi
    .spyOn(records, "flight")
    .mockImplementationOnce(() => reading.opened.then(() => records.flight(jid)));
  await b.stop();
  await until("the takeover", () => flight.mock.calls.length);
  const cancelled = jobs.cancel(jid);
  await records.ownerOf(jid);
  reading.open();
  expect(await cancelled).toEqual(["web1"]);
  await until("the cancel", () => minion.cancels.length);
});

test("templates do not see the store's URL, and a time need not be whole", async () => {
  const [{ master }] = (await clusterOf(1)).sites;
  expect.soft(optionsDict(master.config).get("store")).toBe("********");
  await master.bus.fire("hello", {});
  expect(await master.bus.cursorAt(Date.now() + 1.5)).toBe(master.bus.cursor());
});

test("a lock is held by one run in the whole cluster", async () => {
  const { sites } = await clusterOf(2);
  const [here, there] = sites.map(({ master }) => new Locks(master.store, master.cluster.messages));
  await here.take({ name: "web", run: "1", path: "/a" }, () => {});
  let behind: string[] | undefined;
  const taken = there.take({ name: "web", run: "2", path: "/a" }, (runs) => (behind = runs));
  expect(await until("the wait", () => behind)).toEqual(["1"]);
  await here.releaseAll("1");
  await taken;
  expect(there.stateOf("2").holds).toEqual(["web"]);
});

test("a writer that is no member may not freeze the cluster for ever", async () => {
  const store = await openStore(await storePlaceIn(scratch()));
  const shown = store.write((db) => sql`show idle_in_transaction_session_timeout`.execute(db)).finally(store.close);
  expect((await shown).rows).toEqual([{ idle_in_transaction_session_timeout: "1min" }]);
});

test("writes that lose their connection again and again are each made once", async () => {
  const { sites, options } = await clusterOf(1, { cluster_lease: 600 });
  const [site] = sites;
  const cut =
    "select pg_terminate_backend(pid) from pg_stat_activity where application_name like 'saltern %' and datname = current_database()";
  let count = 0;
  for (let round = 0; round < 3; round++) {
    let isCut = false;
    const cutting = queryAt(options.store, cut).then(() => (isCut = true));
    while (!isCut) await site.master.bus.fire("count", { n: count++ });
    await cutting;
  }
  expect((await site.events("count")).map(({ data }) => data.get("n"))).toEqual([...Array(count).keys()]);
});
