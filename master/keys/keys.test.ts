import { expect, test } from "vitest";
import { toDict, toPlain } from "../../shared/values/value.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";

const listed = async ({ master }: TestMaster) => (await master.keys.list()).map(({ id, status }) => `${id} ${status}`);
const acts = async (site: TestMaster, tag: string) => (await site.events(tag)).map(({ data }) => data.get("act"));

test("a waiting minion joins on the link that it has, and its key and grains outlast a restart", async () => {
  const site = await testMaster();
  const minion = new ScriptedMinion("web1");
  expect(await minion.greet(site.port)).toBe("pending");
  const keys = await site.master.keys.list();
  expect(keys).toMatchObject([{ address: "127.0.0.1", fingerprint: expect.stringMatching(/^(\w\w:){31}\w\w$/) }]);
  await site.master.keys.accept(keys);
  await until("the notice", () => minion.wasAccepted);
  expect(await minion.settle({ grains: { role: "web" } })).toEqual(toDict({ owner: "web1" }));
  await minion.ask("grains", { grains: toDict({ role: "db" }) });

  const again = await site.restart();
  expect(again.master.identity.fingerprint).toBe(site.master.identity.fingerprint);
  const resolve = (type: string, expression: string, delimiter?: string) =>
    again.master.minions.resolve({ type, expression, delimiter });
  expect([
    await resolve("grain", "role|db", "|"),
    await resolve("pillar", "owner:web1"),
    await resolve("list", "web1,x"),
  ]).toEqual([["web1"], ["web1"], ["web1"]]);
  expect([await acts(again, "salt/auth"), await acts(again, "salt/key")]).toEqual([["pend"], ["accept"]]);
});

test("a start event is fired once for each process, and a reconnect keeps the pillar", async () => {
  let site = await testMaster({ auto_accept: true });
  const minion = await new ScriptedMinion("web1").join(site.port);
  site = await site.restart();
  await minion.greet(site.port);
  expect(await minion.settle()).toBeUndefined();
  expect((await site.master.minions.get("web1"))?.process).toEqual({ id: "first" });
  await minion.join(site.port, { process: "second" });
  expect((await site.events("salt/minion/*/start")).map(({ data }) => data.get("id"))).toEqual(["web1", "web1"]);
  expect((await site.master.minions.get("web1"))?.process).toEqual({ id: "second", replaced: expect.any(Number) });
});

test("a second key is denied, even with auto_accept, and accepting it puts the first out", async () => {
  const site = await testMaster({ auto_accept: true });
  const { keys, minions } = site.master;
  const [old, rebuilt] = [await new ScriptedMinion("web1").join(site.port), new ScriptedMinion("web1")];
  expect(await rebuilt.greet(site.port)).toBe("denied");
  await rebuilt.link.peer.closed;
  expect(await listed(site)).toEqual(["web1 accepted", "web1 denied"]);
  expect(await keys.accept(await keys.list())).toEqual([]);
  expect(await keys.reject((await keys.list()).slice(1))).toEqual([]);

  await keys.accept((await keys.list()).slice(1));
  expect(await minions.get("web1")).toMatchObject({ connected: false, grains: undefined, pillar: undefined });
  await old.link.peer.closed;
  expect([await rebuilt.greet(site.port), await old.greet(site.port)]).toEqual(["accepted", "denied"]);
});

test("rejecting bars an id whatever its key, and deleting lets it ask again", async () => {
  const site = await testMaster();
  const { keys, minions, store } = site.master;
  const minion = new ScriptedMinion("web1");
  await keys.add("web1", minion.identity.publicKey);
  await minion.join(site.port);
  await keys.reject(await keys.list());
  expect([await minions.list(), await store.read((db) => db.selectFrom("minions").selectAll().execute())]).toEqual([
    [],
    [],
  ]);
  await minion.link.peer.closed;
  expect([await minion.greet(site.port), await new ScriptedMinion("web1").greet(site.port)]).toEqual([
    "rejected",
    "rejected",
  ]);
  await keys.delete(await keys.list());
  expect(await minion.greet(site.port)).toBe("pending");
});

test("pending keys and connected minions have limits", async () => {
  const site = await testMaster({ max_pending_keys: 2, max_minions: 1 });
  const [a, b, c] = ["a", "b", "c"].map((id) => new ScriptedMinion(id)) as [
    ScriptedMinion,
    ScriptedMinion,
    ScriptedMinion,
  ];
  await Promise.all([a.greet(site.port), b.greet(site.port)]);
  await expect(c.greet(site.port)).rejects.toThrow("2 pending keys");
  expect(await listed(site)).toEqual(["a pending", "b pending"]);
  await site.master.keys.accept(await site.master.keys.list());
  await a.settle();
  await expect(b.settle()).rejects.toThrow("max_minions");
});

test("presence events tell who came and went", async () => {
  const site = await testMaster({ auto_accept: true, presence_events: true });
  const changes = (count: number) =>
    until("the event", async () => (await site.events("salt/presence/change"))[count]).then(({ data }) =>
      toPlain(data),
    );
  const minion = await new ScriptedMinion("web1").join(site.port);
  expect(await changes(0)).toMatchObject({ new: ["web1"], lost: [] });
  minion.link.peer.close();
  expect(await changes(1)).toMatchObject({ new: [], lost: ["web1"] });
});
