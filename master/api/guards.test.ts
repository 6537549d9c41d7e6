// What the API refuses or keeps back, on a master in this process.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { expect, test } from "vitest";
import { MASK } from "../../shared/functions/secrets.ts";
import type { Data } from "../../shared/values/value.ts";
import { ADDRESS, answeringMinion, asker, loginOf, masterWithUsers } from "../../test/support/access.ts";
import { CLIENTS, EVERYTHING, messagesOf } from "../../test/support/api.ts";
import { needsProgram } from "../../test/support/needs.ts";
import { scratch, until } from "../../test/support/scratch.ts";
import { serveApi } from "./server.ts";

const USERS = {
  admin: EVERYTHING,
  reader: ["test.*", "@jobs"],
  keeper: ["pillar.*", "@jobs"],
  tester: [{ "web*": ["test.*"] }, "@jobs"],
  wendy: [{ "web*": [".*"] }, "@runner"],
};

async function served(settings: Record<string, Data> = {}) {
  const rest_cherrypy = { host: ADDRESS, port: 0, ...settings };
  const site = await masterWithUsers(USERS, { rest_cherrypy, netapi_enable_clients: CLIENTS, "db.password": "hush" });
  const tokenOf = async (name: string) => (await site.access.signIn(loginOf(name), ADDRESS)).token;
  return { ...site, tokenOf, ask: async (name: string) => asker(site, await tokenOf(name)) };
}

const said = async (asked: Promise<Response>): Promise<string> =>
  `${(await asked).status} ${await (await asked).text()}`;

test("another's secret answer is shown only to one who could have asked for it", async () => {
  const site = await served();
  await answeringMinion(site, "web1");
  const [admin, reader, keeper, tester] = await Promise.all(["admin", "reader", "keeper", "tester"].map(site.ask));
  const jidOf = async (low: object) => {
    await admin("/", low);
    return (await site.master.jobs.list({ limit: 1 }))[0].jid;
  };
  const option = await jidOf({ client: "runner", fun: "config.get", key: "db.password" });
  const again = await jidOf({ client: "runner", fun: "jobs.last_run", function: "runner.config.get" });
  const key = await jidOf({ client: "wheel", fun: "key.gen_accept", id_: "web9" });
  for (const [jid, secret] of [
    [option, "hush"],
    [again, "hush"],
    [key, "PRIVATE KEY"],
  ]) {
    expect(await said(admin(`/jobs/${jid}`))).toContain(secret);
    const shown = await said(reader(`/jobs/${jid}`));
    expect(shown).toContain(MASK);
    expect(shown).not.toContain(secret);
  }
  const survey = await jidOf({ client: "runner", fun: "survey.hash", arg: ["web1", "pillar.items"] });
  expect(await said(reader(`/jobs/${survey}`))).not.toContain("from web1");
  const returns = (await site.events("salt/*/ret*")).map(({ data }) => data.get("return"));
  expect(new Set(returns)).toEqual(new Set([MASK]));

  const pillar = await jidOf({ client: "local", tgt: "web1", fun: "pillar.items" });
  const plain = await jidOf({ client: "local", tgt: "web1", fun: "cmd.run", arg: ["id"] });
  const answer = async (ask: typeof admin, jid: string) => (await (await ask(`/jobs/${jid}`)).json()).return[0].web1;
  const answers = [answer(reader, pillar), answer(tester, pillar), answer(keeper, pillar), answer(reader, plain)];
  expect(await Promise.all(answers)).toEqual([MASK, MASK, "from web1", "from web1"]);
});

test("a limited user is told why there is no run for them", async () => {
  const site = await served();
  const ask = await site.ask("wendy");
  const answers = [
    ...["/orchestrations", "/runs", "/runs/1", "/runs/1/follow"].map((path) => ask(`/api/v1${path}`)),
    ...[ask("/api/v1/runs", { sls: "deploy" }), ask("/api/v1/runs/1/cancel", {})],
  ];
  for (const answer of answers) expect(await said(answer)).toMatch(/^403 .*limited to some.*neither start nor read/);
  const refused = await site.access.log.list({ limit: 9, refused: true });
  expect(refused.map(({ action }) => action).sort()).toEqual(["cancel", "run"]);
});

test("a batch that the end of its session cuts short is no success", async () => {
  const site = await served();
  const web1 = await answeringMinion(site, "web1");
  const web2 = await answeringMinion(site, "web2");
  const token = await site.tokenOf("admin");
  const low = { client: "local_batch", tgt: "*", fun: "test.ping", batch: 1, batch_wait: 600 };
  const answer = said((await asker(site, token))("/", low));
  await until("the first reply", async () => (await site.events("salt/job/*/ret/web1")).length);
  await site.access.signOut(token, ADDRESS);
  expect(await answer).toMatch(/^401 .*1 of 2 minions were not sent the job/);
  expect([web1.jobs.length, web2.jobs.length]).toEqual([1, 0]);
});

test("api_acl tells a token's holder why, and a stranger nothing, however often they try", async () => {
  const site = await served({ api_acl: { users: { admin: ["10.0.0.1"], "*": ["*"] } } });
  expect(await said((await site.ask("admin"))("/jobs"))).toContain(`api_acl does not let admin come from ${ADDRESS}`);
  const respelled = { name: "Admin", eauth: "ldap", groups: [], perms: ["@jobs"], origin: ADDRESS };
  const [token] = await site.access.secrets.issue("session", respelled, 600);
  expect(await said((await asker(site, token))("/jobs"))).toContain("api_acl does not let Admin");
  const ask = await asker(site);
  const wrong = await said(ask("/login", { ...loginOf("reader"), password: "guess" }));
  const answers = await Promise.all(Array.from({ length: 8 }, () => said(ask("/login", loginOf("admin")))));
  expect(answers.sort()).toEqual([...Array(5).fill(wrong), ...Array(3).fill(expect.stringMatching(/^429/))]);
  const refused = await site.access.log.list({ limit: 9, user: "admin", refused: true });
  expect(refused.map(({ why }) => why)).toEqual(Array(5).fill(expect.stringContaining("api_acl")));
});

test("a wrong request is explained, and the error log has none of its values", async () => {
  const log = `${scratch()}/errors`;
  const site = await served({ log_error_file: log });
  const ask = await site.ask("admin");
  const low = { client: "local", tgt: "*", fun: "user.add", kwarg: "password=hush" };
  expect(await said(ask("/", low))).toMatch(/^400 .*'kwarg' must be a mapping, not 'password=hush'/);
  expect(fs.readFileSync(log, "utf8")).toMatch(/'kwarg' must be a mapping\."\n$/);
  const headers = { "X-Auth-Token": await site.tokenOf("admin"), "Content-Type": "application/x-www-form-urlencoded" };
  const asForm = fetch(await serveApi(site.master), { method: "POST", body: '[{"client": "local"}]', headers });
  expect(await said(asForm)).toMatch(/^400 .*Content-Type: application\/json/);
  for (const path of ["/api/v1/jobs/%00", "/api/v1/runs/%00", "/api/v1/reactions/%00"])
    expect(await said(ask(path)), path).toMatch(/^404/);
});

test("a stream that is taken up from beyond the last event, as after a restore, gives what comes next", async () => {
  const site = await served();
  const messages = messagesOf(await (await site.ask("admin"))("/api/v1/events/follow?after=1000000&tag=news"));
  await site.master.bus.fire("news", {});
  expect(JSON.parse((await messages.next()).value.data).tag).toBe("news");
  await messages.return(undefined);
});

test.runIf(needsProgram("openssl"))(
  "a master that stops leaves no connection that is still shaking hands",
  async () => {
    const cwd = scratch();
    const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api -keyout key -out crt";
    execFileSync("openssl", words.split(" "), { cwd, stdio: "pipe" });
    const site = await served({ ssl_crt: `${cwd}/crt`, ssl_key: `${cwd}/key`, request_timeout: 3600 });
    const place = { host: ADDRESS, port: Number(new URL(await serveApi(site.master)).port) };
    const silent = net.connect(place).on("error", () => {});
    await once(silent, "connect");
    // Connections are taken in order, so the master has the first one too.
    const later = tls.connect({ ...place, rejectUnauthorized: false }).on("error", () => {});
    await once(later, "secureConnect");
    await site.stop();
    await until("the end of the connection", () => silent.destroyed);
  },
);
