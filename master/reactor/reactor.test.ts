import { expect, test, vi } from "vitest";
import { Places } from "../../shared/render/places.ts";
import { loadYaml } from "../../shared/render/yaml/load.ts";
import { type Data, toDict, toPlain } from "../../shared/values/value.ts";
import { testMaster } from "../../test/support/master.ts";
import { until } from "../../test/support/scratch.ts";
import { reloadMaster } from "../daemon/reload.ts";
import { Brake } from "./brake.ts";
import { compileReaction } from "./compile.ts";
import { Intake } from "./intake.ts";
import type { Reaction } from "./reaction.ts";
import { reactorOf } from "./reactor.ts";

const compile = (text: string) =>
  compileReaction({ data: loadYaml(text), places: new Places(() => ({ file: "r.sls" })) }, "r.sls");

test("calls are read in every spelling, and `order` sorts them", () => {
  const { wanted, errors } = compile(`
z: {runner.a.b: [{order: last}, {x: 1}, {kwarg: {y: 2}}]}
y: {wheel: [key.delete, {args: {match: m}}]}
x: {caller.a.b: [{args: [1, {k: v}]}, {order: 1}]}
w: {runner.a.b: [{names: [p, q]}]}
`);
  expect(errors).toEqual([]);
  expect(wanted.map(({ kind, call }) => [kind, call.function, toPlain([...call.args]), toPlain(call.kwargs)])).toEqual([
    ["caller", "a.b", [1, { k: "v" }], {}],
    ["wheel", "key.delete", [], { match: "m" }],
    ["runner", "a.b", [], { name: "p" }],
    ["runner", "a.b", [], { name: "q" }],
    ["runner", "a.b", [], { x: 1, y: 2 }],
  ]);
});

test.each([
  ["a: {locl.test.ping: [{tgt: x}]}", /Did you mean 'local'/],
  ["a: {local.test.ping: []}", /'tgt' is required/],
  ["a: {cmd.run: [{tgt: x}]}", /local\.MODULE\.FUNCTION/],
  ["a: {local.cmd.run: [{tgt: x}, {args: [ls]}]}", /under 'arg'/],
  ["include: [other]", /must hold a call/],
])("%s is refused, with the rest of its file", (text, message) => {
  expect(compile(`good: runner.a.b\n${text}`)).toMatchObject({ wanted: [], errors: [expect.stringMatching(message)] });
});

test("rules that cannot be read stop the master from starting", async () => {
  await expect(testMaster({ reactor: ["tag"] })).rejects.toThrow(/Each entry of the reactor/);
  await expect(testMaster({ reactor: "absent.yaml" })).rejects.toThrow(/cannot be read/);
});

test("an event that was stored and not yet read meets the rules of its time, once, and expires", async () => {
  const { master } = await testMaster();
  const { records } = reactorOf(master);
  await master.bus.fire("early", {});
  await records.keepRules([{ after: master.bus.cursor(), rules: [{ tag: "*", sources: ["old.sls"] }] }]);
  await master.bus.fire("unread", {});

  const taken: string[] = [];
  const readers = [1, 2].map(
    () => new Intake(master, records, ({ event, source }) => taken.push(`${event.tag} ${source}`)),
  );
  await Promise.all(readers.map((reader) => reader.open()));
  await Promise.all(readers.map((reader) => reader.setRules([{ tag: "*", sources: ["new.sls"] }])));
  await master.bus.fire("later", {});
  await until("both", () => taken.length >= 2);
  const stored = await records.list({ limit: 10 });
  expect([taken, stored.length]).toEqual([["unread old.sls", "later new.sls"], 2]);

  await records.end(stored[0].id, "empty");
  await records.expire(Number.MAX_SAFE_INTEGER);
  expect(await records.list({ limit: 10 })).toMatchObject([{ tag: "later" }]);
});

test("a reload puts new rules in force, and changes nothing if they are bad", async () => {
  const { master } = await testMaster();
  const { rules, records } = reactorOf(master);
  vi.spyOn(master.workers, "run").mockResolvedValue({ wanted: [], errors: [], warnings: [] });
  const reload = (reactor: Data) =>
    reloadMaster(master, { ...master.config, written: new Map([...master.config.written, ...toDict({ reactor })]) });
  reload([{ ready: ["new.sls"] }]);
  expect(() => reload(["tag"])).toThrow(/Each entry of the reactor/);
  expect(await rules()).toEqual([{ tag: "ready", sources: ["new.sls"] }]);
  await master.bus.fire("ready", {});
  await until("the reaction", async () => (await records.list({ limit: 1 }))[0]?.ended);
});

test("a minion does not get round the rate limit by naming a reaction as its events' cause", async () => {
  const { master } = await testMaster({ reactor_rate_limit: 1 });
  const { records } = reactorOf(master);
  const event = { sequence: 1, time: 0, tag: "t", data: new Map(), sender: "web1", user: "Reactor:1" };
  await records.add({ id: "1", source: "other.sls", event });
  await records.claimPlan("1", { chain: { root: "1", calls: [] }, errors: [], warnings: [] }, []);
  const [brake, { wanted }] = [new Brake(master, records), compile("a: runner.a.b")];
  const judge = (id: string) => brake.judge({ id, source: "r.sls", event } as Reaction, wanted);
  expect([(await judge("2")).braked, (await judge("3")).braked]).toEqual([undefined, expect.stringContaining("flood")]);
});
