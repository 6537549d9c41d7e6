import fs from "node:fs";
import https from "node:https";
import { expect, test, vi } from "vitest";
import { dial } from "../../shared/protocol/dial.ts";
import { readPrivateKey, readPublicKey } from "../../shared/protocol/key-text.ts";
import { DOWNLOAD_PATH } from "../../shared/protocol/messages.ts";
import { toDict, toPlain } from "../../shared/values/value.ts";
import { type TestMaster, testMaster } from "../../test/support/master.ts";
import { scratch, until } from "../../test/support/scratch.ts";
import { newIdentity, ScriptedMinion } from "../../test/support/scripted-minion.ts";
import { parseLabels } from "./labels.ts";
import { spendToken, type TokenRequest } from "./tokens.ts";

const listed = async ({ master }: TestMaster) => (await master.keys.list()).map(({ id, status }) => `${id} ${status}`);
const makeToken = ({ master }: TestMaster, request: Partial<TokenRequest> = {}) =>
  master.tokens.create({ ttlSeconds: 3600, uses: 1, user: "root", ...request });
const offer = async ({ port }: TestMaster, minion: string | ScriptedMinion, token?: string) => {
  const { status, tokenFault } = await (typeof minion === "string" ? new ScriptedMinion(minion) : minion).hello(
    port,
    token,
  );
  return tokenFault ? `${status}, ${tokenFault}` : status;
};
const WEB = parseLabels(["role=web"]);

test("a token accepts as many keys as it has uses, however many ask at once, and is stored as a hash", async () => {
  const site = await testMaster();
  const { token } = await makeToken(site, { uses: 3, labels: WEB });
  const minions = [..."abcdefgh"].map((id) => new ScriptedMinion(id));
  const answers = await Promise.all(minions.map((minion) => offer(site, minion, token)));
  expect(answers.toSorted()).toEqual([...Array(3).fill("accepted"), ...Array(5).fill("pending, used up")]);

  const again = await site.restart();
  const winners = minions.filter((_, i) => answers[i] === "accepted");
  // A minion that never heard the answer offers its token once more.
  expect(await offer(again, winners[0], token)).toBe("accepted");
  expect(await again.master.tokens.list()).toMatchObject([{ uses: 3, used: 3 }]);
  const labelled = await again.master.minions.resolve({ type: "label", expression: "role:web" });
  expect(labelled).toEqual(winners.map(({ identity }) => identity.id));
  const rows = await again.master.store.read((db) => db.selectFrom("tokens").selectAll().execute());
  expect(JSON.stringify(rows)).not.toContain(token.split(".")[1]);
});

test("the store alone decides about a token's last use, and about an id that another master has filled", async () => {
  const site = await testMaster();
  const { store, tokens } = site.master;
  const { name } = await makeToken(site);
  expect(await Promise.all([1, 2].map(() => store.write((db) => spendToken(db, name))))).toEqual([true, false]);

  const second = await makeToken(site);
  const row = { id: "web1", public_key: "x", status: "accepted", address: "", since: 0, labels: "[]" } as const;
  await store.write((db) => db.insertInto("keys").values(row).execute());
  expect(await site.master.keys.join({ id: "web1", publicKey: "y", address: "" }, second)).toBe(false);
  expect(await tokens.check(second.token)).toMatchObject({ used: 0 });
});

test("a token says why it fails, replaces no accepted key, and wins over a pending one", async () => {
  const site = await testMaster();
  const { keys, tokens } = site.master;
  const { token, name } = await makeToken(site, { uses: 9, ids: "web*,lb" });
  expect(await offer(site, "db1", token)).toBe("pending, other id");
  expect(await offer(site, "web0", `${name}.0`)).toBe("pending, unknown");
  expect(await offer(site, "web0", token)).toBe("accepted");
  expect(await offer(site, "web0", token)).toBe("denied, id taken");
  await offer(site, "lb");
  await keys.reject((await keys.list()).filter(({ id }) => id === "lb"));
  expect(await offer(site, "lb", token)).toBe("rejected, id taken");

  const waiting = new ScriptedMinion("web1");
  await waiting.greet(site.port);
  expect((await waiting.open(site.port).then(({ link }) => link.inquire(waiting.identity, token))).status).toBe(
    "pending",
  );
  expect(await offer(site, waiting, token)).toBe("accepted");
  await until("the notice on its first link", () => waiting.wasAccepted);
  expect(await tokens.list()).toMatchObject([{ used: 2 }]);

  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_601_000);
  expect(await offer(site, "web2", token).finally(() => clock.mockRestore())).toBe("pending, expired");
  expect([await tokens.revoke(name), await tokens.revoke(name)]).toEqual([true, false]);
  expect(await offer(site, "web3", token)).toBe("pending, unknown");
  for (const bad of [{ uses: 0 }, { ttlSeconds: 0 }, { ids: " " }])
    await expect(makeToken(site, bad)).rejects.toThrow(/token/);
});

test("the executable goes only to the holder of a good token, and costs it no use", async () => {
  const minion_binary = `${scratch()}/minion`;
  fs.writeFileSync(minion_binary, "\x7fELF and the rest");
  const site = await testMaster({ minion_binary });
  const get = (token?: string, path = DOWNLOAD_PATH) =>
    new Promise((resolve, reject) => {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      const where = { host: "127.0.0.1", port: site.port, path, headers, rejectUnauthorized: false };
      https
        .get(where, async (response) => resolve(`${response.statusCode} ${Buffer.concat(await response.toArray())}`))
        .on("error", reject);
    });
  const { token } = await makeToken(site);
  expect([await get(), await get(`${token}0`), await get(token, "/")]).toEqual(["403 ", "403 ", "404 "]);
  expect(await get(token)).toBe("200 \x7fELF and the rest");
  expect(await offer(site, "web1", token)).toBe("accepted");
  expect(await get(token)).toBe("403 ");
});

test("autosign_file and autoreject_file take globs and patterns, and an edit counts at once", async () => {
  const root = scratch();
  fs.writeFileSync(`${root}/sign`, "\ufeff# web9\r\nweb[12]\r\n db\\d+ \r\n*.bad(", { mode: 0o600 });
  fs.writeFileSync(`${root}/reject`, "web2\nold*\n");
  const site = await testMaster(
    { autosign_file: "/sign", autoreject_file: `${root}/reject`, max_pending_keys: 2 },
    root,
  );
  const late = new ScriptedMinion("web9");
  for (const minion of ["web1", "web1", "web2", "db12", "db1x", late]) await offer(site, minion);
  expect(await offer(site, "old1", (await makeToken(site)).token)).toBe("rejected, id taken");
  await expect(offer(site, "old2")).rejects.toThrow("2 rejected keys");
  expect((await listed(site)).join()).toBe(
    "db12 accepted,db1x pending,old1 rejected,web1 accepted,web1 denied,web2 rejected,web9 pending",
  );
  fs.appendFileSync(`${root}/sign`, "\nweb9");
  fs.chmodSync(`${root}/sign`, 0o666);
  expect(await offer(site, late)).toBe("pending");
  fs.chmodSync(`${root}/sign`, 0o644);
  expect(await offer(site, late)).toBe("accepted");
});

test("a rotated key keeps its labels and grains, whether or not the minion heard of it, and the old key is out", async () => {
  const site = await testMaster();
  const { keys, minions } = site.master;
  const [minion, next] = [new ScriptedMinion("web1"), newIdentity("web1")];
  expect(await minion.hello(site.port, undefined, next)).toMatchObject({ status: "pending", hasRotated: false });
  await keys.add("web1", minion.identity.publicKey, { labels: WEB });
  const { link: old } = await minion.join(site.port, { grains: { os: "Debian" } });
  const stranger = await new ScriptedMinion("web1").hello(site.port, undefined, newIdentity("web1"));
  expect(stranger).toMatchObject({ status: "denied", hasRotated: false });
  const unproved = { ...newIdentity("web1"), publicKey: next.publicKey };
  await expect(minion.hello(site.port, undefined, unproved)).rejects.toThrow("proof");

  expect(await minion.hello(site.port, undefined, next)).toMatchObject({ status: "accepted", hasRotated: true });
  await old.peer.closed;
  expect(await minions.get("web1")).toMatchObject({ labels: WEB, grains: toDict({ os: "Debian" }) });
  const again = await site.restart();
  expect(await minion.hello(again.port, undefined, next)).toMatchObject({ status: "accepted", hasRotated: true });
  expect(await minion.ask("labels", {})).toEqual(WEB);
  expect(await minion.greet(again.port)).toBe("denied");
});

test("a master's certificate proves every key that it had before", async () => {
  const site = await testMaster();
  const { identity } = site.master;
  const lineage = [identity.fingerprint];
  for (let round = 0; round < 12; round++) lineage.unshift(await identity.rotate());
  const shown = async ({ port }: TestMaster) => {
    const seen: string[] = [];
    (await dial({ host: "127.0.0.1", port, trust: (own, earlier) => void seen.push(own, ...earlier) })).peer.close();
    return seen;
  };
  expect(await shown(site)).toEqual(lineage);
  const again = await site.restart();
  expect(await shown(again)).toEqual(lineage);

  // Another master that shows these certificates behind its own gains nothing by them.
  const root = scratch();
  const other = await testMaster({}, root);
  const certificates = identity.pem.slice(identity.pem.indexOf("-----BEGIN CERTIFICATE"));
  fs.appendFileSync(`${root}/etc/saltern/pki/master/master.pem`, certificates);
  expect(await shown(await other.restart())).toEqual([other.master.identity.fingerprint]);
});

test("labels are checked, and a key is added over an accepted one only by force", async () => {
  for (const words of [["role"], ["=x"], ["a b=x"], ["a="], ["a=x*"], ["a=1", "a=2"]])
    expect(() => parseLabels(words)).toThrow(/label/);
  const { keys } = (await testMaster()).master;
  await keys.add("web1", newIdentity("web1").publicKey, { labels: WEB });
  const { publicKey } = newIdentity("web1");
  await expect(keys.add("web1", publicKey)).rejects.toThrow("accepted key already");
  expect((await keys.add("web1", publicKey, { replace: true })).labels.size).toBe(0);
});

test("key.gen_accept gives a pair whose key is accepted, and nothing for an id that has one", async () => {
  const { master } = await testMaster();
  const generate = async (kwargs = {}) => {
    const call = { function: "key.gen_accept", args: ["web1"], kwargs: toDict(kwargs) };
    return toPlain((await master.wheel(call, { user: "root" })).value);
  };
  await generate();
  expect(await generate()).toEqual({});
  const { priv, pub } = await generate({ force: true });
  expect(readPrivateKey(priv).subarray(32)).toEqual(readPublicKey(pub));
  expect(await master.keys.list()).toMatchObject([
    { status: "accepted", publicKey: readPublicKey(pub).toString("base64") },
  ]);
});
