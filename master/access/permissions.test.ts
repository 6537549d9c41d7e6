import { expect, test } from "vitest";
import type { Config } from "../../shared/config/config.ts";
import { anyValue, keywords, optional, rest, text } from "../../shared/functions/args.ts";
import type { Signature } from "../../shared/functions/bind.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { asList, type Data, toDict, toValue, type Value } from "../../shared/values/value.ts";
import { callOf } from "../../test/support/access.ts";
import { givenIn, givenOnMinion } from "./given.ts";
import { Permissions } from "./permissions.ts";
import { faultsIn, listFor } from "./users.ts";

const permissions = (...list: Data[]) => new Permissions(asList(toValue(list)));

const configOf = (options: Record<string, Data>): Config => ({
  ...{ role: "master", id: "boss", directory: "/", root: "/", written: toDict(options) },
  places: new Map([["external_auth", { file: "master", line: 3 }]]),
});

test("a function's pattern matches from its start, on all minions or on a target", () => {
  const list = permissions("test.version", { "web*": ["pkg.*", "cmd.run$"] }, { "G@os:Debian": "pkg" }, "@runner");
  const targetsFor = (name: string) => list.targetsFor(name, "all");
  expect(["test.versions", "pkg.install", "cmd.run", "cmd.run_all", "mypkg.install"].map(targetsFor)).toEqual([
    ["*"],
    ["web*", "G@os:Debian"],
    ["web*"],
    [],
    [],
  ]);
  expect(targetsFor("saltutil.find_job")).toEqual(["web*", "G@os:Debian"]);
});

test("only a list that names a target, and does not allow everything everywhere, is a limit", () => {
  expect(permissions("test.ping", { "web*": [] }, "@runner").limits).toEqual(["web*"]);
  expect(permissions({ "*": ["test.*"] }, "@jobs").limits).toEqual([]);
  expect(permissions({ "*": [".*"] }, { "web*": [".*"] }).limits).toEqual([]);
});

test.each([
  ["@runner", "runner", "jobs.active", true],
  ["@runners", "runner", "jobs.active", true],
  ["@runner", "wheel", "key.list_all", false],
  ["@key", "wheel", "key.list_all", true],
  ["@jobs", "runner", "manage.up", false],
  [".*", "runner", "manage.up", false],
  [{ "@wheel": ["key.list.*"] }, "wheel", "key.list_all", true],
  [{ "@wheel": ["key.list.*"] }, "wheel", "key.accept", false],
  [{ "@jobs": ["active"] }, "runner", "jobs.active", true],
  [{ "@jobs": ["active"] }, "runner", "jobs.list_jobs", false],
] as const)("%j and the %s %s: %s", (entry, side, name, verdict) => {
  expect(permissions(entry).mayCall(side, name, "all")).toBe(verdict);
});

test("arguments must have one of the shapes", () => {
  const shapes = [{ args: ["a.*", null, "7$"] }, { kwargs: { mode: "soft$", why: null } }];
  const list = permissions({ "*": [{ "my.fun": shapes }] });
  const allows = (call: Call) => list.targetsFor("my.fun", givenIn(call, undefined)).length > 0;
  expect(allows(callOf("my.fun", ["ab", "x", 7, "more"]))).toBe(true);
  expect(allows(callOf("my.fun", [], { mode: "soft", why: 1, more: 2 }))).toBe(true);
  const refused = [callOf("my.fun", ["ba", "x", 7]), callOf("my.fun", ["ab"]), callOf("my.fun", [], { mode: "soft" })];
  expect(refused.filter(allows)).toEqual([]);
  expect([list.targetsFor("my.fun", "some"), list.targetsFor("my.fun", "all")]).toEqual([["*"], []]);
});

test("a limit holds for the value that the function gets, however it is given", () => {
  const signature: Signature = {
    args: { mods: optional(text()), args: rest(anyValue()), kwargs: keywords("") },
    aliases: { sls: "mods" },
  };
  const byPlace = permissions({ "*": [{ f: { args: ["web$"] } }] });
  const byName = permissions({ "*": [{ f: { kwargs: { sls: "web$" } } }] });
  for (const list of [byPlace, byName]) {
    const allows = (call: Call) => list.targetsFor("f", givenIn(call, signature)).length > 0;
    const good = [callOf("f", ["web"]), callOf("f", [], { mods: "web" }), callOf("f", [], { sls: "web" })];
    expect(good.map(allows)).toEqual([true, true, true]);
    expect([callOf("f", ["web"], { mods: "db" }), callOf("f", ["db"], { sls: "web" })].filter(allows)).toEqual([]);
  }
  const given = givenIn(callOf("f", ["web", 1, 2], { other: 3 }), signature);
  expect([given.at(2), given.at(3), given.named("other")]).toEqual([2, undefined, 3]);
});

test("a keyword among the positional arguments does not get past a limit", () => {
  const list = permissions({ "*": [{ f: { kwargs: { name: "nginx$" } } }] });
  const marked = toDict({ __kwarg__: true, name: "sshd" });
  for (const signature of [{ args: { other: optional(text()), name: text() } }, undefined]) {
    const allows = (arg: Value) =>
      list.targetsFor("f", givenOnMinion(callOf("f", [arg], { name: "nginx" }), signature));
    expect(["x", "name=sshd", marked].map(allows)).toEqual([["*"], [], []]);
  }
});

test("a user gets their own entries and their groups', and those of '*' if they have none of their own", () => {
  const block = {
    "*": ["any"],
    "ann.lee": ["ann"],
    "steve|admin.*": ["regex"],
    "ci-?": { "web*": ["glob"] },
    "ops%": ["ops"],
  };
  const listOf = (name: string, groups: string[] = [], more = {}, eauth = "pam") =>
    listFor(configOf({ external_auth: { [eauth]: block }, ...more }), { name, eauth, groups });
  expect(listOf("ann.lee", ["ops"])).toEqual(["ann", "ops"]);
  expect(listOf("ann.lee", [], { permissive_acl: true })).toEqual(["any", "ann"]);
  expect(listOf("Ann.Lee", [], {}, "ldap")).toEqual(["ann"]);
  expect(listOf("CI-1", [], {}, "ldap")).toEqual(listOf("ci-1"));
  expect(listOf("bob", ["ops"])).toEqual(["any", "ops"]);
  expect([listOf("steve"), listOf("admin2"), listOf("ci-1")]).toEqual([
    ["regex"],
    ["regex"],
    [toDict({ "web*": ["glob"] })],
  ]);
  for (const name of ["annxlee", "steven", "ops%", "ann*", ".*"]) expect(listOf(name), name).toEqual(["any"]);
});

test("each fault in external_auth is named, with its place", async () => {
  const file = {
    "^filenam": "x",
    star: ["*"],
    two: [{ "web*": [".*"], "db*": [".*"] }],
    shape: [{ "cmd.run": { args: ["ls"] } }],
    target: [{ "web* and": [".*"] }],
    unit: [{ "ldap(ou=web)": [".*"] }],
    good: [".*"],
  };
  const faults = await faultsIn(configOf({ external_auth: { file, django: { a: [".*"] }, ldap: {} } }));
  const expected = [
    /^master, line 3: external_auth:file: .*no argument '\^filenam'/,
    /file:star: The regular expression '\*' is not valid/,
    /file:two: .* a mapping with one key/,
    /file:shape: .* the list 'args'/,
    /file:target: .*web\* and/,
    /file:unit: .*ldap\(\.\.\.\) is not supported/,
    /'django' is not supported/,
    /ldap: Put \{\{ username \}\} in auth.ldap.binddn/,
  ];
  expect(faults).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test("so is one in its shape, or in an option beside it", async () => {
  const faults = async (options: Record<string, Data>) => (await faultsIn(configOf(options))).join("\n");
  expect(await faults({ external_auth: [] })).toMatch(/^master, line 3: .*must be a mapping/);
  expect(await faults({ external_auth: { pam: [{ ann: [".*"] }] } })).toMatch(/external_auth:pam: It must map/);
  expect(await faults({ external_auth: {}, token_expire: "12h" })).toMatch(/'token_expire' must be a number/);
});
