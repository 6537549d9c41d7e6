import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { toDict } from "../../shared/values/value.ts";
import { ADDRESS, answeringMinion, callOf, loginOf, masterWithUsers, targetOf } from "../../test/support/access.ts";
import { revoke } from "./access.control.ts";
import { accessOf, NotAllowed, NotSignedIn, TooManyTries } from "./access.ts";
import { Throttle } from "./throttle.ts";

const USERS = { ann: [".*"], nobody: [], broken: ["@runner", { "web*": ["*"] }] };

function moveClock(ms: number): void {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });
  onTestFinished(() => void vi.useRealTimers());
}

test("a session is stored hashed, outlasts a restart, and ends with its time", async () => {
  const { access, master, restart } = await masterWithUsers(USERS, { token_expire: 3600 });
  const session = await access.signIn(loginOf("ann"), ADDRESS);
  expect(session).toMatchObject({ name: "ann", eauth: "file", perms: [".*"], expires: session.start + 3_600_000 });
  const [row] = await master.store.read((db) => db.selectFrom("credentials").selectAll().execute());
  expect(JSON.stringify([row, master.store.unseal(row.holder)])).not.toContain(session.token);
  const next = accessOf((await restart()).master);
  expect(await next.principal(session.token, ADDRESS)).toMatchObject({ name: "ann", csrf: session.csrf });
  expect(await next.principal(row.hash, ADDRESS)).toBeUndefined();
  moveClock(3_600_000);
  expect(await next.principal(session.token, ADDRESS)).toBeUndefined();
});

test("an open stream ends when its session does, or its permissions change", async () => {
  const { access, master } = await masterWithUsers(USERS);
  const open = async () => {
    const { token } = await access.signIn(loginOf("ann"), ADDRESS);
    const principal = await access.principal(token, ADDRESS);
    return { token, valid: principal.whileValid(master.stopping) };
  };
  const [first, second] = [await open(), await open()];
  await Promise.all([once(first.valid, "abort"), access.signOut(first.token, ADDRESS)]);
  expect([await access.principal(first.token, ADDRESS), second.valid.aborted]).toEqual([undefined, false]);
  const written = new Map([...master.config.written, ...toDict({ external_auth: { file: { ann: ["test.ping"] } } })]);
  master.reconfigure({ ...master.config, written });
  await once(second.valid, "abort");
  expect((await access.principal(second.token, ADDRESS))?.perms).toEqual(["test.ping"]);
});

test("a link works once, is no session itself, and expires", async () => {
  const { access } = await masterWithUsers({});
  const [link, late] = [await access.createLink("root"), await access.createLink("root")];
  expect(await access.principal(link, ADDRESS)).toBeUndefined();
  const tries = await Promise.allSettled([access.redeemLink(link, ADDRESS), access.redeemLink(link, ADDRESS)]);
  const [session, ...others] = tries.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  expect([session.name, others]).toEqual(["root", []]);
  expect((await access.principal(session.token, ADDRESS))?.may("wheel", "key.accept")).toBe(true);
  await expect(access.redeemLink(session.token, ADDRESS)).rejects.toThrow(NotSignedIn);
  moveClock(600_000);
  await expect(access.redeemLink(late, ADDRESS)).rejects.toThrow(NotSignedIn);
});

test("every failed sign-in gets the same answer, and the audit log says why", async () => {
  const { access } = await masterWithUsers({ ...USERS, "peer:web1": [".*"] });
  const wrong = [
    { ...loginOf("ann"), password: "guess" },
    { ...loginOf("ann"), password: "" },
  ];
  const logins = [...wrong, ...["stranger", "nobody", "broken", "peer:web1", "a\0b"].map(loginOf)];
  const answers = await Promise.all(logins.map((login) => access.signIn(login, ADDRESS).catch((error) => error)));
  expect(new Set(answers.map((error) => error instanceof NotSignedIn && error.message)).size).toBe(1);
  expect(answers[0]).toBeInstanceOf(NotSignedIn);
  const why = async (user: string) => (await access.log.list({ limit: 1, user, refused: true }))[0]?.why;
  expect(await Promise.all(["ann", "nobody", "broken"].map(why))).toEqual([
    "Wrong name or password.",
    "external_auth gives no permission.",
    "A fault: see the master's log.",
  ]);
  await expect(access.signIn({ ...loginOf("ann"), eauth: "auto" }, ADDRESS)).rejects.toThrow(/"auto" is not available/);
});

test("guesses made at once get no more tries, and lock out only their own address", async () => {
  const { access } = await masterWithUsers(USERS);
  const guess = () => access.signIn({ ...loginOf("ann"), password: "guess" }, "127.0.0.2").catch((error) => error);
  const answers = await Promise.all(Array.from({ length: 12 }, guess));
  expect(answers.filter((error) => error instanceof TooManyTries)).toHaveLength(7);
  await expect(access.signIn(loginOf("ann"), "127.0.0.2")).rejects.toThrow(TooManyTries);
  await Promise.all(Array.from({ length: 12 }, () => access.authenticate(loginOf("ann"), ADDRESS)));
});

test("failures are counted for a name and for a network too, and are forgotten with time", async () => {
  let now = 0;
  const throttle = new Throttle(() => now);
  const fail = (name: string, address: string) => throttle.attempt(name, address, async () => undefined);
  for (let i = 0; i < 50; i++) await Promise.all([fail("Ann", `127.0.1.${i}`), fail(`user${i}`, `fd00::${i}`)]);
  await expect(fail("ann", "127.0.2.1")).rejects.toMatchObject({ retryAfterSeconds: 5 });
  await expect(fail("bob", "fd00::ffff")).rejects.toMatchObject({ retryAfterSeconds: 2 });
  now += 5000;
  expect(await throttle.attempt("ann", "fd00::1", async () => "in")).toBe("in");
});

test("others' guessing keeps nobody out of where they have signed in before", async () => {
  const throttle = new Throttle(() => 0);
  const fail = (name: string, address: string) => throttle.attempt(name, address, async () => undefined);
  const enter = (address: string) => throttle.attempt("ann", address, async () => "in");
  await enter("127.0.2.1");
  for (let i = 0; i < 50; i++) await Promise.all([fail("ann", `127.0.1.${i}`), fail(`user${i}`, "127.0.2.1")]);
  await expect(enter("127.0.2.2")).rejects.toThrow(TooManyTries);
  expect(await enter("127.0.2.1")).toBe("in");
  for (let i = 0; i < 5; i++) await fail("ann", "127.0.2.1");
  await expect(enter("127.0.2.1")).rejects.toThrow(TooManyTries);
});

test("a directory's user is signed out however they spelled their name", async () => {
  const { access, master } = await masterWithUsers(USERS);
  for (const eauth of ["ldap", "pam"])
    await access.secrets.issue("session", { name: "Ann", eauth, groups: [], origin: ADDRESS }, 600);
  expect(await revoke.run({ kind: "session", name: "ann", user: "root" }, master)).toBe(1);
  expect(await access.secrets.list("session")).toMatchObject([{ eauth: "pam" }]);
});

test("the audit log has who ran what and where, without secrets, until its time is up", async () => {
  const site = await masterWithUsers(USERS, { keep_audit_seconds: 60 });
  await answeringMinion(site, "web1");
  const ann = await site.as("ann");
  const call = callOf("state.apply", ["app"], { pillar: { key: "hush" }, password: "hush" });
  const { jid } = await ann.publish({ call, target: targetOf("web*") });
  await expect(ann.call("wheel", callOf("key.delete", ["web1"]))).rejects.toThrow(NotAllowed);
  const what = "state.apply 'app' pillar={'key': '********'} password='********'";
  expect(await site.access.log.list({ limit: 10 })).toMatchObject([
    { user: "ann", address: ADDRESS, action: "job", what, target: "web*", minions: ["web1"], jid, allowed: true },
    { user: "ann", action: "wheel", what: "key.delete 'web1'", allowed: false },
  ]);
  moveClock(61_000);
  await site.access.sweep();
  expect(await site.access.log.list({ limit: 10 })).toEqual([]);
});
