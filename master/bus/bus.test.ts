import { expect, test } from "vitest";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { testMaster } from "../../test/support/master.ts";
import { checkTag, mayFire } from "./minion-tags.ts";

test("a reader gets what is stored after its cursor, and then what comes, in order", async () => {
  const { bus } = (await testMaster()).master;
  await bus.fire("app/before", {});
  const stop = new AbortController();
  const events = bus.follow({ tag: "app/*" }, stop.signal);
  for (let n = 0; n < 900; n++) bus.announce(n % 2 ? "other" : "app/tick", { n });
  const seen: unknown[] = [];
  for await (const { data, sender } of events) {
    seen.push(sender ?? data.get("n"));
    if (seen.length === 450) bus.announce("app/last", {}, "web1");
    if (sender) stop.abort();
  }
  expect(seen).toEqual([...Array.from({ length: 450 }, (_, i) => i * 2), "web1"]);
});

test("sequences go on after old events have expired and the master has restarted", async () => {
  const first = await testMaster();
  await Promise.all(["a", "b", "c"].map((tag) => first.master.bus.fire(tag, {})));
  while (await first.master.bus.expire(Number.MAX_SAFE_INTEGER));
  const second = await first.restart();
  await second.master.bus.fire("d", {});
  const events = await second.events("*");
  expect(events.map(({ tag, sequence }) => `${sequence}${tag}`)).toEqual(["3c", "4d"]);
  expect(events[1]?.data.get("_stamp")).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}$/);
});

test("a minion fires free tags and its own, and no others", () => {
  const job = `salt/job/${"1".repeat(20)}`;
  const own = ["app/deployed", "salt/custom/x", "salt/minion/me/x", "salt/beacon/me/load/", `${job}/prog/me/0`];
  const others = ["salt/auth", "salt/key", "salt/minion/you/x", "salt/beacon/you/load/", `${job}/ret/me`, `${job}/new`];
  const disguised = ["salt/minion/me/start", "salt/minion/me/you/start", `${job}/prog/me/0/ret/you`, "salt/run/1/ret"];
  expect([...own, ...others, ...disguised].filter((tag) => mayFire("me", tag))).toEqual(own);
});

test("a minion cannot fire a webhook's tag on a master that takes webhooks", async () => {
  const { master } = await testMaster();
  const fire = (written: Dict) => () =>
    checkTag("me", "salt/netapi/hook/deploy", { log: master.log, config: { ...master.config, written } });
  expect(fire(toDict({ rest_cherrypy: { port: 8000 } }))).toThrow("belongs to the master");
  expect(fire(new Map())).not.toThrow();
});
