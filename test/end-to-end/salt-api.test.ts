// Salt's routes. The shapes are those that salt-api 3006 gave to the same requests.
import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { CLIENTS, messagesOf, passwordOf, sharedApi } from "../support/api.ts";
import { needsProgram } from "../support/needs.ts";
import { endedReactions, storedEvents } from "../support/reactions.ts";
import { until } from "../support/scratch.ts";

const SECRET = "a-secret-that-is-long-enough";
const JID = expect.stringMatching(/^\d{20}$/);
const ADMIN = { username: "admin", password: passwordOf("admin"), eauth: "file" };
const PING = { client: "local", tgt: "*", fun: "test.ping" };

const api = sharedApi({
  minions: { web1: { role: "web" }, db1: {} },
  users: { web: [{ "web*": ["test.*", "grains.items"] }, "@jobs", "@wheel"] },
  api: { webhook_secret: SECRET, collect_stats: true },
  masterOptions: { reactor: [{ "salt/netapi/hook/deploy": ["salt://deploy.sls"] }] },
  files: {
    "salt/go.sls": "go: {test.succeed_with_changes: [{name: {{ pillar['version'] }}}]}\n",
    "salt/deploy.sls": `{% if data.headers['X-Github-Event'] == 'push' %}
say: {local.file.write: [{tgt: web1}, {arg: ["@ROOT@/out/ref", {{ data.post.ref | json }}]}]}
{% endif %}`,
  },
});

type Answer = { return: Record<string, unknown>[] };
const low = async (json: unknown, as = "admin") => (await api.ask<Answer>("/", { json, as })).return;
const form = (fields: Record<string, string> | string) => ({ method: "POST", body: new URLSearchParams(fields) });
const refusal = async (response: Promise<Response>) => (await response).json();

describe("sessions", () => {
  test("/login gives a token and a cookie, and /logout ends both", async () => {
    expect(await (await api.fetch("/")).json()).toEqual({ return: "Welcome", clients: [...CLIENTS].sort() });
    expect((await api.fetch("/login")).headers.get("WWW-Authenticate")).toBe("Session");
    const response = await api.fetch("/login", form(ADMIN));
    const token = response.headers.get("X-Auth-Token") ?? "";
    const [times, perms] = [
      { start: expect.any(Number), expire: expect.any(Number) },
      [".*", "@jobs", "@runner", "@wheel"],
    ];
    expect(await response.json()).toEqual({ return: [{ token, ...times, user: "admin", eauth: "file", perms }] });
    expect(response.headers.get("Set-Cookie")).toMatch(new RegExp(`^session_id=${token};.*HttpOnly; SameSite=Strict`));
    const ways: Record<string, string>[] = [
      { Cookie: `session_id=${token}` },
      { Authorization: `Bearer ${token}` },
      { "X-Auth-Token": token },
    ];
    const statuses = () =>
      Promise.all(ways.map(async (headers) => (await api.fetch("/", { json: [], headers })).status));
    expect(await statuses()).toEqual([200, 200, 200]);
    const out = await api.fetch("/logout", { method: "POST", headers: ways[0] });
    expect(await out.json()).toEqual({ return: "Your token has been cleared" });
    expect(await statuses()).toEqual([401, 401, 401]);
  });

  test("/run takes a password, or a token from /token", async () => {
    const made = await api.fetch("/token", { json: { ...ADMIN, token_expire: 600 } });
    const [{ token, name, start, expire }] = (await made.json()) as [
      { token: string; name: string; start: number; expire: number },
    ];
    expect([name, Math.round(expire - start)]).toEqual(["admin", 600]);
    const json = [ADMIN, { token }].map((who) => ({ client: "runner", fun: "test.arg", ...who }));
    const nothing = { args: [], kwargs: {} };
    expect(await (await api.fetch("/run", { json })).json()).toEqual({ return: [nothing, nothing] });
    expect((await api.fetch("/run", { json: { ...PING, ...ADMIN, password: "wrong" } })).status).toBe(401);
  });

  test("nothing is served to a stranger", async () => {
    for (const path of ["/minions", "/minions/web1", "/jobs", "/jobs/1", "/keys", "/keys/web1", "/events", "/stats"]) {
      expect([path, (await api.fetch(path)).status]).toEqual([path, 401]);
    }
    for (const path of ["/", "/run", "/minions", "/keys", "/hook/x", "/logout", "/login"]) {
      expect([path, (await api.fetch(path, { json: PING })).status]).toEqual([path, 401]);
    }
  });
});

describe("clients", () => {
  test("local, in batches, on a subset and with several functions", async () => {
    expect(await low([PING, { ...PING, tgt: "none" }])).toEqual([{ web1: true, db1: true }, {}]);
    expect(await low({ ...PING, tgt: "role:web", tgt_type: "grain", full_return: true })).toEqual([
      { web1: { ret: true, retcode: 0, jid: JID } },
    ]);
    expect(await low({ ...PING, client: "local_batch", batch: "50%" })).toEqual([{ db1: true }, { web1: true }]);
    const failing = { ...PING, client: "local_batch", fun: "test.retcode", batch: 1, failhard: true };
    expect(await low(failing)).toEqual([{ db1: true }]);
    const [some] = await low({ ...PING, client: "local_subset", subset: 1 });
    expect(Object.values(some ?? {})).toEqual([true]);
    expect(await low({ ...PING, tgt: "db1", fun: ["test.ping", "test.echo"], arg: [[], ["x"]] })).toEqual([
      { db1: { "test.ping": true, "test.echo": "x" } },
    ]);
  });

  test.each([{ kwarg: [] }, { kwarg: "" }, { timeout: "" }, { raw: false }])(
    "%j counts as not given",
    async (blank) => {
      expect(await low({ ...PING, ...blank })).toEqual([{ web1: true, db1: true }]);
    },
  );

  test.each([
    [
      "application/json",
      '{"client":"local","tgt":"db1","fun":"test.arg","arg":[1.0,123456789012345678901,"é"],"kwarg":{"a":[2]}}',
    ],
    ["text/plain", '[{"client":"local","tgt":"db1","fun":"test.arg","arg":[1.0,123456789012345678901,"é","a=[2]"]}]'],
    [
      "application/x-yaml",
      "\uFEFFclient: local\r\ntgt: db1\r\nfun: test.arg\r\narg: [1.0, 123456789012345678901, é, 'a=[2]']",
    ],
    [
      "application/x-www-form-urlencoded",
      "client=local&tgt=db1&fun=test.arg&arg=1.0&arg=123456789012345678901&arg=%C3%A9&kwarg={a: [2]}",
    ],
  ])("values keep their types in %s", async (type, body) => {
    const send = async (Accept: string) =>
      (await api.fetch("/", { as: "admin", method: "POST", body, headers: { "Content-Type": type, Accept } })).text();
    expect(await send("*/*")).toBe(
      '{"return": [{"db1": {"args": [1.0, 123456789012345678901, "é"], "kwargs": {"a": [2]}}}]}',
    );
    expect(await send("application/json;q=0.5, application/x-yaml")).toBe(
      "return:\n- db1:\n    args:\n    - 1.0\n    - 123456789012345678901\n    - é\n    kwargs:\n      a:\n      - 2\n",
    );
  });

  test("runners", async () => {
    const runner = { client: "runner", fun: "test.arg" };
    const value = { args: [1], kwargs: { a: 2, b: "3", c: "4" } };
    expect(await low({ ...runner, arg: ["1", "a=2"], kwarg: { b: "3" }, c: "4" })).toEqual([value]);
    expect(
      await low({ ...runner, fun: "state.orchestrate", mods: "go", pillar: { version: "v2" }, full_return: true }),
    ).toMatchObject([
      {
        tag: expect.stringMatching(/^salt\/run\/\d{20}\/ret$/),
        data: {
          fun: "runner.state.orchestrate",
          user: "admin",
          success: true,
          return: { outputter: "highstate", retcode: 0 },
        },
      },
    ]);
    expect(await low({ ...runner, fun: "jobs.list_job" })).toEqual([expect.stringContaining("'jid' is required")]);
    const [{ jid, tag } = {}] = await low({ ...runner, client: "runner_async", arg: ["later"] });
    expect(tag).toBe(`salt/run/${jid}`);
    await until("its return", async () =>
      JSON.stringify((await api.ask<Answer>(`/jobs/${jid}`)).return).includes("later"),
    );
    const kept = [{ boss: { fun: "runner.test.arg", jid, success: true, return: { args: ["later"] } } }];
    expect(await api.ask(`/jobs/${jid}`)).toMatchObject({ return: kept });
    expect(await low({ ...runner, fun: "jobs.lookup_jid", jid })).toMatchObject(kept);
    const slow = { ...runner, fun: "test.sleep", s_time: 3600, timeout: 0.05 };
    expect(await refusal(api.fetch("/", { as: "admin", json: slow }))).toMatchObject({ status: 504 });
  });

  test("wheel functions", async () => {
    const tag = expect.stringMatching(/^salt\/wheel\/\d{20}$/);
    expect(await low({ client: "wheel", fun: "minions.connected", match: "*" })).toEqual([
      {
        tag,
        data: {
          fun: "wheel.minions.connected",
          jid: JID,
          tag,
          user: "admin",
          _stamp: expect.any(String),
          return: ["db1", "web1"],
          success: true,
        },
      },
    ]);
    expect(await low({ client: "wheel", fun: "key.list", match: "odd" })).toMatchObject([{ data: { success: false } }]);
    expect(await low({ client: "wheel_async", fun: "key.list_all" })).toEqual([{ tag, jid: JID }]);
    expect(JSON.stringify(await low({ client: "wheel", fun: "config.values" }))).not.toContain(SECRET);
  });

  test.each<[unknown, string]>([
    [{ client: "other" }, "Invalid client specified: 'other'"],
    [{ client: "ssh" }, "'ssh' is not supported"],
    [{ client: "local" }, "'tgt' is required"],
    [{ ...PING, pillar: {} }, "there is no argument 'pillar'"],
    [{ ...PING, kwarg: ["a"] }, "'kwarg' must be a mapping"],
    [{ ...PING, raw: true }, "there is no argument 'raw'"],
    [{ ...PING, batch: 1 }, "use the client local_batch"],
    [{ ...PING, client: "local_batch", batch: "few" }, "The batch size must be"],
    ["text", "Lowstates must be a list"],
  ])("%j is refused before anything runs", async (bad, message) => {
    const json = [{ ...PING, fun: "file.touch", arg: [api.path("out/ran")] }, bad];
    expect(await refusal(api.fetch("/", { as: "admin", json }))).toEqual({
      status: 400,
      return: expect.stringContaining(message),
    });
    expect((await api.sh("test -e out/ran")).status).toBe(1);
  });

  test("a request that cannot be read or answered gets Salt's status", async () => {
    const status = async (body: string, headers: Record<string, string>, method = "POST") =>
      (await api.fetch("/", { as: "admin", method, body, headers })).status;
    expect(await status("{", { "Content-Type": "application/json" })).toBe(400);
    expect(await status("[]", { "Content-Type": "application/xml" })).toBe(406);
    expect(await status("[]", { Accept: "image/png" })).toBe(406);
    expect(await status("[]", {}, "PUT")).toBe(405);
    expect((await api.fetch("/", { as: "admin", json: { client: "runner_async", fun: "no.such" } })).status).toBe(400);
  });
});

test("/minions starts a job, and /jobs shows it", async () => {
  expect(await api.ask("/minions/web1")).toMatchObject({ return: [{ web1: { role: "web" } }] });
  const response = await api.fetch("/minions/", { as: "admin", ...form("tgt=web1&fun=test.echo&arg=hi") });
  const started = (await response.json()) as Answer;
  const jid = String(started.return[0]?.jid);
  expect([response.status, started]).toEqual([
    202,
    { return: [{ jid, minions: ["web1"] }], _links: { jobs: [{ href: `/jobs/${jid}` }] } },
  ]);
  await until("the return", async () => (await api.ask<Answer>(`/jobs/${jid}`)).return[0]?.web1);
  const job = { Function: "test.echo", Arguments: ["hi"], Target: "web1", User: "admin" };
  expect(await api.ask(`/jobs/${jid}`)).toMatchObject({ info: [{ jid, ...job }], return: [{ web1: "hi" }] });
  expect(await api.ask("/jobs")).toMatchObject({ return: [{ [jid]: job }] });
  expect(await api.ask("/jobs/1")).toEqual({
    info: [{ jid: "1", Error: expect.any(String), Result: {} }],
    return: [{}],
  });
});

test("/keys makes a key that a minion joins with, and a minion that is away is False", async () => {
  const make = () => api.fetch("/keys", form({ ...ADMIN, mid: "new1" }));
  api.write("keys.tar", new Uint8Array(await (await make()).arrayBuffer()));
  expect(await api.ok("tar xvf keys.tar")).toBe("minion.pub\nminion.pem\n");
  expect((await make()).status).toBe(409);
  expect(await api.ask("/keys")).toMatchObject({ return: { minions: ["db1", "new1", "web1"], minions_pre: [] } });
  expect(await api.ask("/keys/new1")).toEqual({ return: { minions: { new1: expect.stringMatching(/^(\w\w:){31}/) } } });
  expect(await low({ ...PING, tgt: "new1", timeout: 0.1 })).toEqual([{ new1: false }]);
  await api.ok("install -D -m 600 minion.pem minions/new1/run/etc/saltern/pki/minion/minion.key");
  await api.addMinion("new1", { accept: false });
  await api.answering(["new1"]);
  await api.stop("new1");
  await low({ client: "wheel", fun: "key.delete", match: "new1" });
});

test("/events gives what happens until the session ends", async () => {
  const token = await api.login();
  const messages = messagesOf(await api.fetch(`/events?token=${token}`));
  const [{ jid } = {}] = await low({ ...PING, client: "local_async", tgt: "web1" });
  const tag = `salt/job/${jid}/ret/web1`;
  const seen = [];
  for await (const message of messages) {
    if (message.tag !== tag) continue;
    seen.push(JSON.parse(message.data ?? ""));
    await api.fetch("/logout", { method: "POST", headers: { "X-Auth-Token": token } });
  }
  expect(seen).toMatchObject([{ tag, data: { id: "web1", return: true } }]);
});

test("a user who is limited to web* can neither run on db1 nor read of it", async () => {
  const events = messagesOf(await api.fetch("/events", { as: "web" }));
  const [
    {
      db1: { jid },
    } = {} as never,
  ] = (await low({ ...PING, full_return: true })) as { db1: { jid: string } }[];
  for (const client of ["local", "local_async", "local_batch", "local_subset"]) {
    const response = await api.fetch("/", { as: "web", json: { ...PING, client, tgt: "db1" } });
    expect([client, response.status]).toEqual([client, 401]);
  }
  for (const path of ["/minions", "/jobs", `/jobs/${jid}`, "/keys", "/keys/*"]) {
    expect(await (await api.fetch(path, { as: "web" })).text()).not.toContain("db1");
  }
  expect((await api.fetch("/hook/deploy", { as: "web", json: {} })).status).toBe(401);
  expect((await api.fetch("/keys", { as: "web", json: { mid: "db1", force: true } })).status).toBe(401);
  expect(await low({ ...PING, tgt: "web*", fun: "test.echo", arg: "the end" }, "web")).toEqual([{ web1: "the end" }]);
  for await (const { data } of events) {
    expect(data).not.toContain("db1");
    if (data?.includes("the end")) break;
  }
});

describe("webhooks", () => {
  const body = '{"ref": "refs/heads/main"}';
  const signed = (secret: string) => `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const send = async (path: string, headers: Record<string, string>) =>
    (await api.fetch(path, { method: "POST", body, headers: { "Content-Type": "application/json", ...headers } }))
      .status;

  test("one that GitHub signed starts a reaction", async () => {
    expect(await send("/hook/deploy", { "X-Hub-Signature-256": signed("another") })).toBe(401);
    expect(await send("/hook/deploy", { "X-Hub-Signature-256": signed(SECRET), "X-GitHub-Event": "push" })).toBe(200);
    await endedReactions(api, "salt/netapi/hook/deploy", 1);
    expect(api.read("out/ref")).toBe("refs/heads/main\n");
  });

  test("their events carry no credentials", async () => {
    const token = await api.token();
    const ways: Record<string, string>[] = [
      { "X-Gitlab-Token": SECRET },
      { Authorization: `Bearer ${SECRET}` },
      { "X-Auth-Token": token, Cookie: `session_id=${token}` },
    ];
    for (const headers of ways) expect(await send("/hook/a/b", headers)).toBe(200);
    expect(await send("/hook/a/b", { "X-Gitlab-Token": `${SECRET}x` })).toBe(401);
    await api.ask("/hook/a/b", form({ mine: token }));
    const events = await storedEvents(api, "salt/netapi/hook/a/b");
    const event = { data: { body, post: { ref: "refs/heads/main" }, headers: { "Remote-Addr": "127.0.0.1" } } };
    expect(events).toMatchObject([event, event, event, { data: { post: { mine: "********" } } }]);
    expect(JSON.stringify(events)).not.toMatch(new RegExp(`${SECRET}|${token}`));
  });
});

test("/stats counts requests", async () => {
  type Stats = Record<string, Record<string, number>>;
  const total = async () => (await api.ask<Stats>("/stats"))["CherryPy Applications"]?.["Total Requests"] ?? 0;
  const before = await total();
  expect(await total()).toBe(before + 1);
});

describe.runIf(needsProgram("salt-pepper"))("pepper", () => {
  const command = (words: string, password = ADMIN.password) =>
    `no_proxy='*' salt-pepper -c /dev/null -x cache -u ${api.url} -a file --username admin --password ${password} ${words}`;

  test.each<[string, unknown]>([
    ["'*' test.ping", [{ db1: true, web1: true }]],
    ["-G role:web test.arg one n=2", [{ web1: { args: ["one"], kwargs: { n: 2 } } }]],
    ["-T -L db1,web1 --batch 1 test.ping", [{ db1: true }, { web1: true }]],
    ["--run-uri --client local_async -C 'web* and G@role:web' test.ping", [{ jid: JID, minions: ["web1"] }]],
    ["--client runner test.arg one n=two", [{ args: ["one"], kwargs: { n: "two" } }]],
    ["--client wheel key.name_match match='web*'", [{ data: { return: { minions: ["web1"] } } }]],
  ])("%s", async (words, returned) => {
    expect(await api.json(command(words))).toMatchObject({ return: returned });
  });

  test("polls for a job's returns, and reports a wrong password", async () => {
    expect(await api.ok(command("--fail-if-incomplete -t 150 web1 test.echo hello"))).toContain("{web1: hello}");
    const { status, stderr } = await api.sh(command("web1 test.ping", "wrong"));
    expect([status, stderr]).toEqual([1, expect.stringContaining("Authentication denied")]);
  });
});
