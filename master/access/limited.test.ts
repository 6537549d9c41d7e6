import { expect, test } from "vitest";
import { answeringMinion, callOf, masterWithUsers, targetOf, textOf } from "../../test/support/access.ts";
import { until } from "../../test/support/scratch.ts";
import { ScriptedMinion } from "../../test/support/scripted-minion.ts";
import type { BusEvent } from "../bus/bus.ts";
import { changeMine } from "../keys/mine.ts";
import { NotAllowed, type Principal, type Side } from "./access.ts";

const PING = callOf("test.ping");
const USERS = {
  admin: [".*", "@runner", "@wheel", "@jobs"],
  wendy: [{ "web*": [".*"] }, "@runner", "@wheel", "@jobs"],
  pia: [{ "web*": ["test.ping"] }, "@runner"],
  otto: [{ "web*": ["test.*"] }],
  dave: ["test.version", { "web*": ["test.*"] }],
  nora: [{ "not G@role:db": [".*"] }],
};

async function fleet(options = {}) {
  const site = await masterWithUsers(USERS, { nodegroups: { db1s: "db1" }, ...options });
  const web1 = await answeringMinion(site, "web1", { role: "web" });
  const db1 = await answeringMinion(site, "db1", { role: "db" });
  for (const id of ["web2", "db2"]) await new ScriptedMinion(id).greet(site.port);
  return { ...site, web1, db1, admin: await site.as("admin"), wendy: await site.as("wendy") };
}

const run = async (who: Principal, call = PING, target = targetOf("*")) => {
  const job = await who.publish({ call, target });
  await job.wait();
  return job.jid;
};

const said = (work: Promise<unknown>): Promise<string> => work.then(textOf, (error) => `refused: ${error.message}`);

async function eventsOf(who: Principal): Promise<BusEvent[]> {
  const events: BusEvent[] = [];
  for await (const event of who.events.follow({ after: 0 }, AbortSignal.abort())) events.push(event);
  return events;
}

test("a target that plainly asks for more is refused, and nothing is sent", async () => {
  const { wendy, web1, db1 } = await fleet();
  const targets = [
    ...["*", "db1", "db*"].map((one) => targetOf(one)),
    ...[targetOf("web1,db1", "list"), targetOf(".*", "pcre"), targetOf("role:db", "grain")],
    ...["web1 or db1", "not web2", "L@web1,db1", "N@db1s"].map((one) => targetOf(one, "compound")),
  ];
  for (const target of targets) await expect(run(wendy, PING, target), textOf(target)).rejects.toThrow(NotAllowed);
  await expect(wendy.publish({ call: PING, target: targetOf("web1"), minions: ["db1"] })).rejects.toThrow(NotAllowed);
  await expect(run(wendy, callOf("mine.get", ["db1", "x"]), targetOf("web1"))).rejects.toThrow(/other minions/);
  expect([web1.jobs, db1.jobs]).toEqual([[], []]);
  for (const target of [targetOf("web*"), targetOf("role:*", "grain"), targetOf("w* and not db1", "compound")]) {
    expect(await wendy.checkJob([PING], target)).toEqual(["web1"]);
  }
});

test("narrow_targets makes '*' the user's own minions", async () => {
  const { wendy } = await fleet({ narrow_targets: true });
  expect(await wendy.checkJob([PING], targetOf("*"))).toEqual(["web1"]);
  await expect(wendy.checkJob([PING], targetOf("db1"))).rejects.toThrow(NotAllowed);
});

test("a right guess about a hidden minion gets the answer of a wrong one", async () => {
  const { as } = await fleet();
  const guesses = [
    ["db1", "db7"],
    ["d*", "x*"],
    ["G@role:db", "G@role:xx"],
    ["I@owner:db1", "I@owner:db7"],
    ["L@db1", "L@db7"],
  ];
  for (const who of await Promise.all(["wendy", "pia", "dave"].map(as))) {
    for (const form of ["%", "web1 or %", "web1 or ( % and not web1 )"]) {
      for (const pair of guesses) {
        const [right, wrong] = pair.map((guess) => targetOf(form.replace("%", guess), "compound"));
        expect(await said(who.checkJob([PING], right))).toBe(await said(who.checkJob([PING], wrong)));
        expect(await said(who.minions.resolve(right))).toBe(await said(who.minions.resolve(wrong)));
      }
    }
    expect(await said(who.minions.resolve(targetOf("db2s", "nodegroup")))).toBe(
      "refused: There is no nodegroup 'db2s'.",
    );
  }
});

test("a pillar is not guessed by pattern by one who may not read it", async () => {
  const { as, wendy } = await fleet();
  const otto = await as("otto");
  for (const target of [targetOf("owner:w*", "pillar"), targetOf(`J@owner:w${".?".repeat(100)}`, "compound")]) {
    await expect(otto.checkJob([PING], target)).rejects.toThrow(/pillar.items/);
    expect(await wendy.checkJob([PING], target)).toEqual(["web1"]);
  }
  expect(await otto.checkJob([PING], targetOf("owner:web1", "pillar"))).toEqual(["web1"]);
});

test("a function that is allowed everywhere runs everywhere, and shows no more of the others", async () => {
  const { as, admin } = await fleet();
  const dave = await as("dave");
  const own = await run(dave, callOf("test.version"));
  expect((await dave.jobs.find(own))?.minions).toEqual(["db1", "web1"]);
  expect((await dave.jobs.find(await run(admin, callOf("test.version"))))?.minions).toEqual(["web1"]);
  expect(await dave.minions.get("db1")).toBeUndefined();
  await expect(dave.checkJob([callOf("test.version"), PING], targetOf("*"))).rejects.toThrow(NotAllowed);
});

test("a limit by grain takes in no minion whose grains are unknown", async () => {
  const { as, master } = await fleet();
  const nora = await as("nora");
  await master.minions.clear(["db1"], ["grains"]);
  expect(await Promise.all(["web1", "db1", "db2"].map(nora.sees))).toEqual([true, false, false]);
});

test("no runner or wheel function names a hidden minion, or sends it a job", async () => {
  const { master, admin, wendy, db1 } = await fleet();
  for (const id of ["web1", "db1"]) await changeMine(master, id, new Map([["ip", { value: `of ${id}` }]]), []);
  const jid = await run(admin, PING, targetOf("web1,db1,db7", "list"));
  await admin.call("runner", callOf("manage.up"));
  await admin.publish({ call: callOf("test.sleep"), target: targetOf("*") });
  await until("the sleep", async () => (await master.jobs.active())[0]?.running.length === 2);
  const sent = db1.jobs.length;
  const given = { jid, tgt: "*", match: "*", fun: "ip", count: 100 };
  const answers = new Map<string, string>();
  const takesTime = /^(state\.event|test\.sleep)$|^cache\.clear|^key\.(accept|reject|delete)/;
  for (const [side, catalogue] of [["runner", master.runners] as const, ["wheel", master.wheels] as const]) {
    for (const [name, { args }] of await catalogue.all()) {
      const kwargs = Object.fromEntries(
        Object.entries(given).filter(([key]) => key in args && args[key].role !== "unsupported"),
      );
      if (!takesTime.test(name)) answers.set(name, await said(wendy.call(side, callOf(name, [], kwargs))));
    }
  }
  expect([...answers].filter(([, answer]) => /db\d/.test(answer))).toEqual([]);
  expect(db1.jobs).toHaveLength(sent);
  const scoped = `jobs.active jobs.list_jobs jobs.list_job jobs.lookup_jid jobs.last_run cache.grains cache.pillar cache.mine
    mine.get manage.up manage.versions manage.present salt.execute key.list_all key.finger minions.connected`;
  for (const name of scoped.split(/\s+/)) expect(answers.get(name), name).toContain("web1");
  expect(answers.get("config.values")).not.toMatch(/refused|nodegroups|external_auth/);
  const refused = "salt.cmd state.orchestrate state.orchestrate_show_sls pillar.show_pillar event.send key.gen_accept";
  for (const name of refused.split(" ")) expect(answers.get(name), name).toMatch(/^refused: .* limited to some/);
});

test("a runner's changes stay within the limit, and its jobs within the user's functions", async () => {
  const { master, as, wendy, web1 } = await fleet();
  const calls: [Side, string][] = [
    ["wheel", "key.accept"],
    ["runner", "cache.clear_all"],
    ["wheel", "key.delete"],
  ];
  await expect((await as("pia")).call("runner", callOf("salt.execute", ["web1", "cmd.run"]))).rejects.toThrow(
    NotAllowed,
  );
  expect(web1.jobs).toEqual([]);
  for (const [side, name] of calls) await wendy.call(side, callOf(name, ["*"]));
  expect(await wendy.keys.change("delete", await master.keys.list())).toEqual([]);
  expect((await master.keys.list()).map(({ id, status }) => `${id} ${status}`)).toEqual([
    "db1 accepted",
    "db2 pending",
  ]);
  expect((await master.minions.get("db1"))?.grains?.get("role")).toBe("db");
});

test("jobs, events and runs show only the user's part", async () => {
  const { master, admin, wendy, as, web1, db1 } = await fleet({ presence_events: true });
  const both = await run(admin, PING, targetOf("web1,db1,db7", "list"));
  const hidden = await run(admin, PING, targetOf("db1"));
  const shell = await run(admin, callOf("cmd.run", ["id"]), targetOf("web1"));
  await (await master.jobs.publish({ call: PING, target: targetOf("web1"), user: "peer:db1" })).wait();
  // Under her name, but not by her: a name is no proof.
  await master.runner(callOf("manage.up"), { user: "wendy" });
  await admin.call("runner", callOf("event.send", ["deploy/db1"]));
  for (const minion of [web1, db1]) await minion.ask("event", { tag: "app/ready", data: true });
  const own = await wendy.begin("runner", callOf("manage.up"));
  await own.outcome;
  await until("presence", async () => (await eventsOf(admin)).some(({ tag }) => tag === "salt/presence/present"));

  const events = await eventsOf(wendy);
  expect(textOf([events, await wendy.jobs.list(), await wendy.jobs.find(both), await wendy.keys.list()])).not.toMatch(
    /db\d/,
  );
  const tags = [
    `salt/job/${both}/new`,
    `salt/job/${both}/ret/web1`,
    `salt/run/${own.jid}/ret`,
    "app/ready",
    "salt/auth",
  ];
  expect(events.map(({ tag }) => tag)).toEqual(expect.arrayContaining([...tags, "salt/presence/present"]));
  expect(await wendy.jobs.find(hidden)).toBeUndefined();
  expect((await wendy.jobs.find(own.jid))?.replies[0]?.value).toEqual(["web1"]);
  expect(await wendy.jobs.list({ limit: 2 })).toEqual((await wendy.jobs.list()).slice(-2));
  expect((await wendy.minions.list()).map(({ id, pillar }) => [id, pillar])).toEqual([["web1", undefined]]);
  await expect(wendy.publish({ call: PING, target: targetOf("web1"), jid: hidden })).rejects.toThrow(NotAllowed);
  await expect(wendy.runs.start(callOf("state.orchestrate", ["x"]))).rejects.toThrow(NotAllowed);
  expect([wendy.seesAll, admin.seesAll]).toEqual([false, true]);

  const otto = await as("otto");
  expect((await otto.jobs.find(both))?.minions).toEqual(["web1"]);
  expect(await otto.jobs.find(shell)).toBeUndefined();
  expect(textOf(await eventsOf(otto))).not.toMatch(/cmd\.run|salt\/auth/);
});
