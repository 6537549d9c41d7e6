// Walks every route, runner and wheel function as users who are limited to `web*`, and looks for `db1`.
import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { saltRoutes } from "../../master/api/salt/salt.ts";
import { ROUTES } from "../../master/api/v1/shapes/routes.ts";
import { runners, wheels } from "../../master/modules.generated.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { messagesOf, passwordOf, sharedApi } from "../support/api.ts";
import { until } from "../support/scratch.ts";
import { V1Client } from "../support/v1.ts";

const MARK = "touch @ROOT@/out/{{ grains.id }}";
const WEB = { "web*": [".*"] };
const WIDE = [WEB, "@runner", "@wheel", "@jobs"];

const api = sharedApi({
  minions: { web1: { role: "web" }, db1: { role: "ledger-grain" } },
  users: { narrow: [WEB], wide: WIDE, caller: WIDE },
  api: { collect_stats: true },
  masterOptions: { nodegroups: { data: "db1" }, reactor: [{ "site/alert": ["salt://react.sls"] }] },
  minionOptions: { mine_functions: { "grains.get": ["role"] } },
  files: {
    "salt/top.sls": "base: {'*': [nothing]}",
    "salt/nothing.sls": "nothing: test.nop",
    "salt/mark.sls": `mark:\n  cmd.run: [name: '${MARK}']`,
    "salt/orch/all.sls":
      "all:\n  salt.state: [tgt: '*', sls: {{ pillar.get('sls', 'mark') }}]\nend: test.fail_without_changes",
    "salt/react.sls": "ping:\n  local.test.ping: [tgt: '*']",
    "pillar/top.sls": "base: {db1: [db]}",
    "pillar/db.sls": "books: ledger-pillar",
  },
});
const admin = new V1Client(
  () => api.url,
  () => api.token(),
);

/** An answer may repeat the id to someone who gave it, but never what is known of it. */
const DATA = /ledger-/;
/** As a word of its own, for tokens and keys hold those letters by chance. */
const ID = /(?:\\n|[^a-z\d+])db1(?![a-z\d+=])|ledger-/i;

let known: { run: string; key: string; jids: string[]; reaction: string; fingerprint: string };

beforeAll(async () => {
  await api.ok("salt '*' state.apply; salt '*' mine.update; salt db1 grains.items; salt -L web1,db1 test.ping");
  await api.ok("salt db1 event.send site/alert; salt-run manage.up; salt-run cache.pillar");
  const { run, steps } = await admin.run({ sls: "orch.all", pillar: { sls: "nothing" } });
  const reaction = await until(
    "a reaction",
    async () => (await admin.all("listReactions", { status: "succeeded" }))[0],
  );
  const jids = (await admin.all("listJobs", {})).map(({ jid }) => jid);
  const { fingerprint } = await admin.ask("getMinion", { id: "db1" });
  known = { run: run.id, key: steps[0].key, jids, reaction: reaction.id, fingerprint };
});

/** Those that name db1 come last, since users read their own jobs as they wrote them. */
const inOrder = <T>(requests: readonly T[]): T[] =>
  requests.toSorted((a, b) => Number(ID.test(JSON.stringify(a))) - Number(ID.test(JSON.stringify(b))));

function expectClean(request: unknown, { status }: Response, text: string): void {
  const asked = JSON.stringify(request);
  expect(status, `${asked}: ${text}`).toBeLessThan(500);
  expect(text, asked).not.toMatch(ID.test(asked) ? DATA : ID);
}

/** What a stream says until an event that is fired after `work`, and that anyone may see. */
async function heard(response: Response, work = "true"): Promise<string> {
  const word = `end-${Math.random()}`;
  const fired = api.ok(`${work}; salt web1 event.send site/${word}`);
  let text = "";
  for await (const { data = "" } of messagesOf(response)) {
    text += data;
    if (data.includes(word)) break;
  }
  await fired;
  return text;
}

const STIR = "salt '*' test.ping; salt db1 grains.items; salt db1 event.send site/news; salt-run manage.up";

function ourRequests(user: string): Record<keyof typeof ROUTES, object[]> {
  const { run, key, jids, reaction, fingerprint } = known;
  const [ofRun, ofKey] = [[{ id: run }], [{ body: { id: "db1", fingerprint } }]];
  const orchestration = [{ body: { sls: "orch.all" } }, { body: { sls: "orch.all", test: true } }];
  const targets = ["*", "not web*", "G@role:ledg*", "N@data", "N@dat", "I@books:*"];
  return {
    getSession: [{}],
    signIn: [{ body: { username: user, password: passwordOf(user), kind: "file" } }],
    signInByLink: [{ body: { code: "guess" } }],
    listOrchestrations: [{}],
    plan: orchestration.slice(0, 1),
    listRuns: [{}],
    startRun: [...orchestration, { body: { sls: "orch.all", idempotencyKey: "a" } }],
    ...{ getRun: ofRun, followRun: ofRun, cancelRun: ofRun, resumeRun: ofRun },
    getStep: [{ id: run, query: { key } }],
    listMinions: [{}, ...targets.map((target) => ({ query: { target, grains: "id,role" } }))],
    getMinion: [{ id: "web1" }, { id: "db1" }],
    listKeys: [{}],
    ...{ acceptKey: ofKey, rejectKey: ofKey, deleteKey: ofKey },
    listJobs: [{}, { query: { minion: "db1" } }],
    getJob: jids.map((id) => ({ id })),
    listEvents: [{ query: { limit: 500 } }],
    followEvents: [{ query: { after: 0 } }],
    listReactions: [{}],
    getReaction: [{ id: reaction }],
    signOut: [{}],
  };
}

const TARGETS = [
  ...["*", "db1", "web*"].map((tgt) => ({ tgt })),
  { tgt: ["web1", "db1"], tgt_type: "list" },
  { tgt: "role:ledg*", tgt_type: "grain" },
  { tgt: "not web*", tgt_type: "compound" },
  { tgt: "data", tgt_type: "nodegroup" },
];

function saltRequests(user: string): Record<string, [path: string, json?: unknown][]> {
  const login = { username: user, password: passwordOf(user), eauth: "file" };
  const marking = TARGETS.map((target) => ({ ...target, fun: "state.apply", arg: ["mark"] }));
  const clients = ["local", "local_batch", "local_subset", "local_async"];
  const byWeb1 = [
    ["mine.get", "*", "grains.get"],
    ["publish.publish", "*", "state.apply", "mark"],
    ["publish.runner", "manage.up"],
  ].map(([fun, ...arg]) => ({ client: "local", tgt: "web1", fun, arg }));
  const lowstates = [...clients.flatMap((client) => marking.map((low) => ({ client, ...low }))), ...byWeb1];
  return {
    "": [["/"], ...lowstates.map((low) => ["/", low])],
    "/login": [["/login"], ["/login", login]],
    "/token": [["/token", login]],
    "/run": marking.slice(0, 2).map((low) => ["/run", { client: "local", ...low, ...login }]),
    "/minions": [["/minions"], ...marking.map((low) => ["/minions", low])],
    "/minions/:id": [["/minions/db1"], ["/minions/d*"]],
    "/jobs": [["/jobs"]],
    "/jobs/:id": known.jids.map((jid) => [`/jobs/${jid}`]),
    "/keys": [["/keys"], ["/keys", { mid: "db1", force: true, ...login }]],
    "/keys/:id": [["/keys/*"], ["/keys/db1"]],
    "/events": [["/events"]],
    "/hook": [["/hook/site/alert", {}]],
    "/app": [["/app"]],
    "/stats": [["/stats"]],
    "/logout": [["/logout", {}]],
  };
}

describe.each(["narrow", "wide"])("the user %s", (user) => {
  test("finds no db1 by our routes", async () => {
    const token = await api.login(user);
    const client = new V1Client(
      () => api.url,
      async () => token,
    );
    expect(await client.ask("listMinions")).toMatchObject({ items: [{ id: "web1" }], total: 1, counts: { all: 1 } });
    const jobs = await client.all("listJobs", { limit: 2, function: "state.apply" });
    expect(jobs.at(-1).counts).toEqual({ total: 1, running: 0, succeeded: 1, failed: 0 });
    expect(await client.ask("listJobs", { query: { minion: "db1" } })).toEqual({ items: [] });
    expect(await client.refusal("getMinion", { id: "db1" })).toBe("404 There is no minion 'db1'.");

    const requests = ourRequests(user);
    expect(Object.keys(requests).sort()).toEqual(Object.keys(ROUTES).sort());
    for (const [name, all] of Object.entries(requests)) {
      for (const sending of all) {
        const response = await client.send(name, sending);
        expectClean(
          [name, sending],
          response,
          await (name === "followEvents" ? heard(response, STIR) : response.text()),
        );
      }
    }
  });

  test("finds no db1 by Salt's routes", async () => {
    const headers = { "X-Auth-Token": await api.login(user) };
    const requests = saltRequests(user);
    const { routes } = saltRoutes({
      root_prefix: "",
      webhook_url: "/hook",
      static_path: "/static",
      app_path: "/app",
      enable_sessions: true,
    });
    const served = routes.map(({ path }) => path.replace(/\/\*?$/, ""));
    expect(Object.keys(requests).sort()).toEqual([...new Set(served)].sort());
    for (const [path, json] of inOrder(Object.values(requests).flat())) {
      // Signing out ends a session of its own.
      const response = await api.fetch(path, {
        json,
        headers: path === "/logout" ? { "X-Auth-Token": await api.login(user) } : headers,
      });
      expectClean([path, json], response, await (path === "/events" ? heard(response, STIR) : response.text()));
    }
  });
});

/** They wait; `state.event` reads the bus as the two event streams do. */
const WAITING = /^(state\.event|test\.sleep)$/;
/** They take web1 away, so they come last. */
const REMOVING = /delete|reject|remove|clear/;

test("no runner or wheel function tells of db1", async () => {
  const calls = [];
  for (const [client, index] of Object.entries({ runner: runners, wheel: wheels })) {
    const catalogue = new Catalogue(client, index);
    for (const name of catalogue.modules) {
      for (const fun of (await catalogue.module(name)).keys()) if (!WAITING.test(fun)) calls.push({ client, fun });
    }
  }
  expect(calls.length).toBeGreaterThan(50);
  const lowstates = calls.flatMap(({ client, fun }) => {
    const more = /^jobs\.(list_job|print_job|lookup_jid|exit_success)$/.test(fun)
      ? known.jids.map((jid) => [jid])
      : [["*", "grains.get"], ["orch.all"]];
    return [[], ["db1"], ...more, ["*"]].map((arg) => ({ client, fun, arg }));
  });
  const turnOf = (low): number => 2 * Number(ID.test(JSON.stringify(low))) + Number(REMOVING.test(low.fun));
  for (const turn of [0, 1, 2, 3]) {
    const queue = lowstates.filter((low) => turnOf(low) === turn).values();
    const lane = async (): Promise<void> => {
      for (const json of queue) {
        const response = await api.fetch("/", { as: "caller", json });
        expectClean(json, response, await response.text());
      }
    };
    await Promise.all(Array.from({ length: 8 }, lane));
  }
});

test("and all of that ran on web1 alone, and left db1 as it was", async () => {
  expect(fs.readdirSync(api.path("out"))).toEqual(["web1"]);
  const { minion, fingerprint, jobs } = await admin.ask("getMinion", { id: "db1" });
  expect([minion.connected, minion.grains.role, fingerprint]).toEqual([true, "ledger-grain", known.fingerprint]);
  expect(jobs).not.toEqual([]);
  for (const user of ["narrow", "wide", "caller"])
    expect(await admin.all("listJobs", { minion: "db1", user })).toEqual([]);
  expect(await admin.all("listRuns", {})).toMatchObject([{ id: known.run, status: "failed" }]);
});
