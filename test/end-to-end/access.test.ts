// Users, tokens and links, on the built commands.
import { beforeAll, describe, expect, test } from "vitest";
import { messagesOf, passwordOf, sharedApi } from "../support/api.ts";
import { startFleet } from "../support/fleet.ts";
import { startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const json = async (work: Promise<{ stdout: string }>) => JSON.parse((await work).stdout);

describe("with the API on", () => {
  const step = (tgt: string) => `${tgt}:\n  salt.function:\n    - name: test.ping\n    - tgt: ${tgt}\n`;
  const api = sharedApi({
    minions: ["web1", "db1"],
    users: { wendy: [{ "web*": [".*"] }, "@runner", "@wheel", "@jobs"], typo: ["*"] },
    files: { "salt/deploy.sls": step("web1"), "salt/other.sls": step("db1") },
  });
  const withToken = (token: string, path: string, body?: unknown) =>
    api.fetch(path, { headers: { "X-Auth-Token": token }, json: body });
  const create = async (words: string) => (await api.sh(`master api-tokens create ${words}`)).stdout.trim();

  test("the master names a faulty list as it starts", async () => {
    await until("the complaint", () => /external_auth:file:typo: .*cannot sign in/.test(api.read("master.log")));
  });

  test("an API token does what its scope says, until it is revoked", async () => {
    const token = await create("ci --allow '{web*: [test.ping]}' --ttl 1h");
    const ping = (tgt: string, fun = "test.ping") => withToken(token, "/", { client: "local", tgt, fun });
    expect(await (await ping("web*")).json()).toEqual({ return: [{ web1: true }] });
    expect([(await ping("db1")).status, (await ping("web1", "cmd.run")).status]).toEqual([401, 401]);
    const listing = await api.sh("master api-tokens list; master api-tokens list --out=json; master audit");
    expect(listing.stdout).toMatch(/^ci +good .*\[\{"web\*": \["test.ping"\]\}\]$/m);
    expect(listing.stdout).toMatch(/token:ci +127.0.0.1 +allowed +job +\d{20} +test.ping on web\* \(web1\)$/m);
    expect(listing.stdout + api.read("master.log")).not.toContain(token);
    expect(await json(api.sh("master audit --user token:ci --refused --out=json"))).toMatchObject([
      { what: "test.ping", target: "db1" },
      { what: "cmd.run", target: "web1" },
    ]);
    expect((await withToken(token, "/logout", {})).status).toBe(400);
    const stream = messagesOf(await withToken(token, "/events"));
    expect((await api.sh("master api-tokens revoke ci")).status).toBe(0);
    for await (const message of stream) expect(message.tag).toBeUndefined();
    expect((await ping("web1")).status).toBe(401);
  });

  test("a token for one orchestration starts and follows that one, and sees no other", async () => {
    const scope = `{"@runner": [{state.orchestrate$: {args: [deploy$]}}]}`;
    const token = await create(`deployer --allow '${scope}' --ttl never`);
    const start = (mods: string) =>
      withToken(token, "/", { client: "runner", fun: "state.orchestrate", kwarg: { mods } });
    expect([(await start("other")).status, (await start("deploy,other")).status]).toEqual([401, 401]);
    expect(await (await start("deploy")).text()).toContain('"retcode": 0');
    await api.sh("master orch other");
    const runs = await (await withToken(token, "/api/v1/runs")).text();
    expect([runs.includes('"deploy"'), runs.includes('"other"')]).toEqual([true, false]);
    expect(await (await api.fetch("/api/v1/runs", { as: "wendy" })).text()).not.toMatch(/deploy|other/);
  });

  test.each([
    ["api-tokens create x", /Say what it may do/],
    ["api-tokens create x --allow '*'", /'\.\*' matches anything/],
    ["api-tokens create 'a b' --allow @jobs", /letters, digits/],
    ["api-tokens create twice --allow @jobs && master api-tokens create twice --allow @jobs", /already/],
    ["api-tokens revoke none", /no such API token/],
  ])("master %s is refused", async (words, why) => {
    const { status, stderr } = await api.sh(`master ${words}`);
    expect([status > 0, stderr]).toEqual([true, expect.stringMatching(why)]);
  });

  test("sessions are listed, and ended by user", async () => {
    const token = await api.login("admin");
    expect((await api.sh("master sessions list")).stdout).toMatch(/^admin +file +127.0.0.1 /m);
    await api.sh("master sessions revoke admin");
    expect((await withToken(token, "/keys")).status).toBe(401);
  });

  test("salt -a and salt-run -a act within the user's permissions", async () => {
    const login = `-a file --username wendy --password ${passwordOf("wendy")} --out=json`;
    expect(await json(api.sh(`salt ${login} 'web*' test.ping`))).toEqual({ web1: true });
    expect(await json(api.sh(`salt-run ${login} manage.up`))).toEqual(["web1"]);
    for (const command of [`salt ${login} -b 1 '*' test.ping`, `salt-run ${login} state.orch other`]) {
      expect(await api.sh(command)).toMatchObject({ status: 1, stderr: expect.stringMatching(/your minions|limited/) });
    }
    const asked = await api.sh("echo wrong | salt -a file --username wendy web1 test.ping");
    expect(asked).toMatchObject({ status: 1, stderr: expect.stringContaining("Could not authenticate") });
  });
});

test("master ui serves the dashboard on loopback when no API is configured", async () => {
  const fleet = await startFleet();
  const link = async () => (await fleet.sh("master ui")).stdout.trim();
  const [first, second] = [new URL(await link()), new URL(await link())];
  expect(first.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/ui\/#\/sign-in\/[0-9a-f]{40}$/);
  expect([second.origin === first.origin, second.hash === first.hash]).toEqual([true, false]);
  expect([(await fetch(first)).status, (await fetch(`${first.origin}/api/v1/runs`)).status]).toEqual([200, 401]);
});

describe.runIf(needsNamespaces() && needsProgram("useradd", "/usr/bin/python3"))("PAM, in a throw-away machine", () => {
  let machine: Awaited<ReturnType<typeof startMachine>>;
  const CONFIG = `interface: 127.0.0.1
auth.pam.service: saltern
external_auth: {pam: {"deployers%": ["@test"], bob: ["@doc"]}}`;
  beforeAll(async () => {
    machine = await startMachine();
    await machine.write("/etc/salt/master", CONFIG);
    const service =
      "auth optional pam_echo.so hello\nauth required pam_unix.so nodelay nullok\naccount required pam_unix.so\n";
    await machine.write("/etc/pam.d/saltern", service);
    await machine.sh(`groupadd deployers; useradd bob; for name in ann gone open; do useradd -G deployers $name; done
      for name in ann bob gone; do echo "$name:pä ss"; done | chpasswd -c SHA512; usermod -e 1 gone; passwd -d open
      master serve >/tmp/master.log 2>&1 &`);
    await until("the master", async () => (await machine.run("master keys list")).status === 0);
    return () => machine.stop();
  });
  const asked = (name: string, password = "pä ss") =>
    machine.run('salt-run -a pam --username "$1" --password "$2" test.arg hello', { args: [name, password] });

  test("a user gets the permissions of their groups", async () => {
    expect(await asked("ann")).toMatchObject({ status: 0, stdout: expect.stringContaining("hello") });
    expect(await asked("bob")).toMatchObject({ status: 1, stderr: expect.stringContaining("may not call") });
  });

  test("a wrong password, an unknown name, an expired account and one with no password are refused alike", async () => {
    const answers = await Promise.all([asked("ann", "pa ss"), asked("nobody-here"), asked("gone"), asked("open")]);
    for (const answer of answers) expect(answer).toMatchObject({ status: 1, stderr: answers[0].stderr });
    expect(answers[0].stderr).toContain("Could not authenticate");
    expect(await machine.sh("cat /tmp/master.log")).not.toContain("ERROR");
  });
});
