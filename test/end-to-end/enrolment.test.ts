// Labels, pre-seeded keys, rotation and `minion doctor`, with real daemons.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";
import { claimPort } from "../support/ports.ts";
import { until } from "../support/scratch.ts";
import { QUIET } from "../support/site.ts";

const fleet = sharedFleet({
  minions: { web1: {}, web2: { role: "db", labels: { role: "db" } } },
  files: {
    "pillar/top.sls": "base:\n  'role:db':\n    - match: label\n    - secret\n",
    "pillar/secret.sls": "password: for-{{ salt['labels.get']('role') }}\n",
    "salt/top.sls": "base:\n  'web* and T@role:d*':\n    - db\n",
    "salt/secretive.sls": "{{ pillar.password }}: test.nop\n",
    "salt/db.sls": "db: test.nop\n",
  },
});

const pki = (id: string, file: string) => `minions/${id}/run/etc/saltern/pki/minion/${file}`;
const all = (call: string) => fleet.json(`salt 'web*' ${call} --static --out=json`);
const masterFinger = async () => (await fleet.json("master keys finger master.pub --out=json")).local["master.pub"];

test("labels are the master's word, in targets and in both top files", async () => {
  await fleet.ok("master keys label web1 role=db tier=back");
  expect(await fleet.ok("master keys list")).toMatch(/LABELS\nweb1 .* role=db tier=back\nweb2 .*:\w\w\n/);
  for (const target of ["--label role:db", "--label tier", "-C 'web* and T@role=d*'"])
    expect(await fleet.json(`salt ${target} --preview-target --out=json`)).toEqual(["web1"]);
  expect(await all("pillar.items")).toEqual({ web1: { password: "for-db" }, web2: {} });
  expect(await all("state.show_top")).toEqual({ web1: { base: ["db"] }, web2: {} });
  await fleet.ok("master lint secretive --minion web1");
  const labels = await fleet.json("master keys label web1 --remove tier --out=json");
  expect(labels).toEqual({ web1: { role: "db" } });
  expect(await fleet.sh("master keys label role=db")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("No accepted key"),
  });
});

test("both keys are rotated, with one minion away and cut off in the middle of its own rotation", async () => {
  const [first, oldKey] = [await masterFinger(), fleet.read(pki("web2", "minion.key"))];
  const { web1, web2 } = await all("key.rotate");
  expect([web1.new === web1.old, web2.new === web2.old]).toEqual([false, false]);
  await fleet.stop("web2");
  // As it is left when it dies after the master has taken its new key.
  fs.renameSync(fleet.path(pki("web2", "minion.key")), fleet.path(pki("web2", "minion.key.next")));
  fleet.write(pki("web2", "minion.key"), oldKey);
  fleet.configure("minions/web2/saltern.d/pin.conf", { master_finger: first });

  await fleet.ok("master keys rotate -y && master keys rotate -y");
  const last = await masterFinger();
  expect(last).not.toBe(first);
  await until("the notice", () => fleet.read(pki("web1", "master.finger")).startsWith(last));
  await fleet.start("web2");
  await fleet.answering(["web1", "web2"]);
  expect(await all("key.finger_master")).toEqual({ web1: last, web2: last });
  expect(await all("key.finger")).toEqual({ web1: web1.new, web2: web2.new });
  expect(await fleet.json("master keys finger 'web*' --out=json")).toEqual({
    minions: { web1: web1.new, web2: web2.new },
  });
  expect(await all("labels.items")).toEqual({ web1: { role: "db" }, web2: {} });
});

/** A minion with no daemon. Gives its command line. */
function loneMinion(id: string, options = {}): (words: string) => string {
  const own = { id, root_dir: `@ROOT@/minions/${id}/run`, master: `127.0.0.1:${fleet.port}` };
  fleet.configure(`minions/${id}/minion`, { ...own, ...QUIET, ...options });
  return (words) => `minion -c minions/${id} ${words}`;
}

test("a key that was made and accepted beforehand joins at once", async () => {
  await fleet.ok("master keys generate a --dir out --label role=a");
  await fleet.ok("salt-key --gen-keys b --gen-keys-dir out && master keys add b out/b.pub");
  expect(fs.statSync(fleet.path("out/b.pem")).mode & 0o777).toBe(0o600);
  for (const id of ["a", "b"]) {
    fleet.write(pki(id, "minion.key"), fleet.read(`out/${id}.pem`));
    expect(await fleet.json(loneMinion(id)("call labels.get role none --out=json"))).toEqual({
      local: id === "a" ? "a" : "none",
    });
  }
  for (const [line, words] of [
    ["master keys add a out/b.pub", "accepted key already"],
    ["master keys add d out/b.pem", "Ed25519 public key"],
    ["master keys generate a --dir out", "there already"],
  ])
    expect(await fleet.sh(line)).toMatchObject({ status: 1, stderr: expect.stringContaining(words) });
});

test("the doctor names what is wrong, and leaves the daemon and the master as they were", async () => {
  const losses = () => fleet.read("web1.log").match(/Lost the master/g)?.length;
  const before = losses();
  const healthy = await fleet.ok("minion doctor -c minions/web1");
  expect(
    healthy
      .match(/^\w+ +\w+/gm)
      .join()
      .replace(/ +/g, " "),
  ).toBe("ok daemon,ok name,ok port,ok TLS,ok fingerprint,ok protocol,ok clock,ok key,ok link");
  await fleet.answering(["web1"]);
  expect(losses()).toBe(before);

  const other = net
    .createServer((socket) => socket.on("error", () => {}).end("This is not TLS.\n"))
    .listen(0, "127.0.0.1");
  onTestFinished(() => void other.close());
  await once(other, "listening");
  const diagnose = async (id: string, options = {}) => {
    const { status, stdout } = await fleet.sh(loneMinion(id, options)("doctor"));
    expect(status).toBe(1);
    return stdout;
  };
  const master = [`127.0.0.1:${await claimPort()}`, `127.0.0.1:${other.address().port}`, `127.0.0.1:${fleet.port}`];
  expect(await diagnose("x", { master, master_finger: "ab:cd" })).toMatch(
    /FAIL +daemon.*FAIL +port +Nothing listens.*FAIL +TLS.*FAIL +fingerprint/s,
  );
  expect(await diagnose("twin", { id: "web1" })).toMatch(
    /warn +fingerprint.*FAIL +key +It is denied.*master keys delete web1/s,
  );

  const { token } = await fleet.json("master keys token --ttl 0.001s --out=json");
  fleet.write(pki("late", "join.token"), token);
  const pinned = { master_finger: await masterFinger() };
  expect(await diagnose("late", pinned)).toMatch(
    /FAIL +token +The join token has expired.*FAIL +key +The master has no key/s,
  );
  expect(await fleet.ok("master keys list")).not.toMatch(/late|denied/);
  expect((await fleet.sh("minion -c minions/late call test.ping")).stderr).toContain("token has expired");
  expect(await diagnose("late", pinned)).toMatch(/It is pending.*master keys accept late/);
  expect(await fleet.ok("master keys token list")).toMatch(/expired +0\/1/);
  await fleet.ok(`master keys reject late -y && master keys token revoke ${token}`);
  expect(await diagnose("late", pinned)).toMatch(/revoked.*It is rejected/s);
});
