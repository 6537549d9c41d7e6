// A real master, one real minion, and scripted ones that ask for what is not theirs.

import fs from "node:fs";
import tls from "node:tls";
import { expect, test } from "vitest";
import { maxFrameBytes } from "../../shared/limits.ts";
import { proofText } from "../../shared/protocol/identity.ts";
import { PROTOCOL_VERSION, TO_MASTER } from "../../shared/protocol/messages.ts";
import { toDict, toPlain } from "../../shared/values/value.ts";
import { sharedFleet } from "../support/fleet.ts";
import { until } from "../support/scratch.ts";
import { ScriptedMinion } from "../support/scripted-minion.ts";

const fleet = sharedFleet({
  minions: ["db1"],
  files: {
    "salt/motd": "welcome\n",
    "outside.txt": "not served\n",
    "pillar/top.sls": "base:\n  '*': [common]\n  db1: [secrets]\n",
    "pillar/common.sls": "owner: {{ grains.id }}\n",
    "pillar/secrets.sls": "password: swordfish\n",
  },
});

const motd = { path: "motd", saltenv: "base", offset: 0 };

async function accepted(id: string): Promise<ScriptedMinion> {
  const minion = new ScriptedMinion(id);
  await minion.greet(fleet.port);
  await fleet.ok(`salt-key -y -a ${id}`);
  return minion.join(fleet.port);
}

async function expectNothingFor(minion: ScriptedMinion): Promise<void> {
  for (const name of Object.keys(TO_MASTER)) {
    const params = { ...motd, process: "p", ledger: "l", jobs: [], grains: toDict(), tag: "t", data: null };
    await expect(minion.link.peer.request(name, params)).rejects.toThrow(/no method|connection ended/);
  }
  expect(await fleet.json("salt -L db1,stranger test.ping --static --out=json")).toMatchObject({ db1: true });
  expect(minion.jobs).toEqual([]);
}

/** The head of a masked WebSocket frame of some length, and the start of its body. */
function frameOf(length: number): Buffer {
  const bytes = Buffer.alloc(32 * 1024);
  bytes.writeUInt16BE(0x82ff);
  bytes.writeBigUInt64BE(BigInt(length), 2);
  return bytes;
}

test("a peer that says no hello, or whose key is pending, gets no job, file or pillar", async () => {
  await expectNothingFor(await new ScriptedMinion("stranger").open(fleet.port));
  const pending = new ScriptedMinion("stranger");
  expect(await pending.greet(fleet.port)).toBe("pending");
  await expectNothingFor(pending);
});

test("another's id with a key of one's own is denied, and its owner goes on", async () => {
  const impostor = new ScriptedMinion("db1");
  expect(await impostor.greet(fleet.port)).toBe("denied");
  await expectNothingFor(impostor);
  expect(await fleet.json("salt-key -L --out=json")).toMatchObject({ minions_denied: ["db1"] });
});

test("an accepted public key is no use without its private key, or with a proof from another session", async () => {
  const owner = await accepted("web1");
  const { id, publicKey, sign } = owner.identity;
  const guesser = await new ScriptedMinion(id).open(fleet.port);
  await expect(guesser.link.hello({ ...guesser.identity, publicKey })).rejects.toThrow("proof");
  await expectNothingFor(guesser);

  const relay = await new ScriptedMinion(id).open(fleet.port);
  const proof = sign(proofText(owner.link.socket, id));
  await expect(relay.link.peer.request("hello", { version: PROTOCOL_VERSION, id, publicKey, proof })).rejects.toThrow(
    "proof",
  );
  await expectNothingFor(relay);
});

test("an id that is a path is refused, and so is TLS 1.2", async () => {
  await expect(new ScriptedMinion("../db1").greet(fleet.port)).rejects.toThrow("id may not");
  const old = tls.connect({ host: "127.0.0.1", port: fleet.port, maxVersion: "TLSv1.2", rejectUnauthorized: false });
  expect(await new Promise((resolve) => old.once("error", resolve).once("secureConnect", resolve))).toBeInstanceOf(
    Error,
  );
});

test("an accepted minion gets its own pillar whatever it claims, and no file outside the roots", async () => {
  const minion = await accepted("web2");
  const claim = { id: "db1", grains: toDict({ id: "db1" }) };
  expect(toPlain(await minion.ask("pillar", claim))).toEqual({ owner: "web2" });
  expect(await fleet.json("salt db1 pillar.get password --out=json")).toEqual({ db1: "swordfish" });

  expect(String((await minion.ask("file.read", motd))?.bytes)).toBe("welcome\n");
  fs.symlinkSync(fleet.path("outside.txt"), fleet.path("salt/link"));
  for (const path of ["../outside.txt", "a/../../pillar/secrets.sls", fleet.path("outside.txt"), "link", "motd\0"]) {
    expect([
      await minion.ask("file.read", { ...motd, path }),
      await minion.ask("file.stat", { ...motd, path }),
    ]).toEqual([undefined, undefined]);
  }
  expect(await minion.ask("file.read", { ...motd, saltenv: "..", path: "outside.txt" })).toBeUndefined();
  expect((await minion.ask("file.list", { saltenv: "base", folder: ".." })).files).toEqual([]);
  await expect(minion.link.peer.request("jobs.publish", {})).rejects.toThrow("no method");
  await expect(minion.ask("ask", { method: "key.accept", params: toDict() })).rejects.toThrow("not available");
});

test("a minion answers no job but its own, and fires no tag of the master's or another minion's", async () => {
  const [honest, other] = [await accepted("web3"), await accepted("web4")];
  const run = fleet.begin("salt web3 cmd.run deploy --out=json");
  const { jid } = await until("the job", () => honest.jobs[0]);
  await other.link.peer.request("result", { jid, id: "web3", minion: "web3", value: "forged", retcode: 0 });
  for (const tag of [`salt/job/${jid}/ret/web3`, "salt/minion/web3/start", "salt/auth", "salt/beacon/web3/load/"]) {
    await expect(other.ask("event", { tag, data: null })).rejects.toThrow("belongs to");
  }
  await other.ask("event", { tag: "app/ready", data: null });
  await honest.answer(jid, "real");
  expect(JSON.parse((await run.finished).stdout)).toEqual({ web3: "real" });
  expect(await fleet.json(`salt-run jobs.lookup_jid ${jid} --out=json`)).toEqual({ web3: "real" });
  expect(other.jobs).toEqual([]);
});

test("an oversized frame ends the link: a small one from a stranger, a huge one from anyone", async () => {
  const [stranger, member] = [await new ScriptedMinion("large").open(fleet.port), await accepted("web5")];
  await member.ask("grains", { grains: toDict({ large: "x".repeat(1 << 20) }) });
  const answer = stranger.link.peer.request("anything", Buffer.alloc(16 * 1024));
  await expect(answer).rejects.toThrow("connection ended");
  member.link.socket.write(frameOf(maxFrameBytes() + 1));
  expect(await member.link.peer.closed).not.toContain("silent");
  await fleet.answering(["db1"]);
});

test("deleting a key closes its links, and drops what was cached", async () => {
  const minion = await accepted("web6");
  await fleet.ok("salt-key -y -d web6");
  await expect(minion.ask("file.read", motd)).rejects.toThrow("connection ended");
  expect(await fleet.json("salt-run cache.grains tgt=web6 --out=json")).toEqual({});
  expect(await minion.greet(fleet.port)).toBe("pending");
});

test("a minion tells a master with another fingerprint nothing", async () => {
  await fleet.addMinion("wary", { options: { master_finger: Array(32).fill("00").join(":") }, accept: false });
  await until("the refusal", () => fleet.read("wary.log").includes("fingerprint"));
  await fleet.stop("wary");
  expect(await fleet.ok("salt-key -L")).not.toContain("wary");
});

test("keys and the control socket are their owner's alone, and the store holds no secret in the clear", async () => {
  await fleet.ok("salt db1 test.echo swordfish");
  expect(await fleet.ok("find run/etc/saltern run/var/run/saltern ! -type d -perm /077")).toBe("");
  expect(await fleet.sh("grep -rl swordfish run master.log")).toMatchObject({ status: 1, stdout: "" });
});
