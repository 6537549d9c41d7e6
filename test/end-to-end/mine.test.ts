import { expect, test } from "vitest";
import { sharedFleet } from "../support/fleet.ts";

const fleet = sharedFleet({
  minions: { db1: { roles: ["db"] }, web1: { roles: ["web"] }, web2: { roles: ["web"] } },
  files: {
    "pillar/top.sls": "base: {db1: [db]}\n",
    "pillar/db.sls": "password: hunter2\n",
    "salt/read.sls": "{{ salt['mine.get']('roles:db', 'address', expr_form='grain') | json }}\n",
  },
});

const read = async (id, query) => (await fleet.json(`salt ${id} mine.get ${query} --out=json`))[id];

test("a template, the master and the shell get the same answer", async () => {
  await fleet.ok("salt db1 mine.send address mine_function=test.echo 10.0.0.5");
  const answer = { db1: "10.0.0.5" };
  expect(await read("web1", "roles:db address grain")).toEqual(answer);
  expect(await fleet.json("salt web1 slsutil.renderer salt://read.sls --out=json")).toEqual({ web1: answer });
  expect(await fleet.json("salt-run salt.cmd slsutil.renderer salt://read.sls --out=json")).toEqual(answer);
});

test("allow_tgt hides an entry from other minions, and not from the master", async () => {
  await fleet.ok("salt db1 mine.send port mine_function=test.echo open allow_tgt=web1");
  expect([await read("web1", "db1 port"), await read("web2", "db1 port")]).toEqual([{ db1: "open" }, {}]);
  expect(await fleet.json("salt-run mine.get db1 port --out=json")).toEqual({ db1: "open" });
});

test("a minion cannot probe another's pillar with a glob", async () => {
  expect(await read("web1", "'password:h*' address pillar")).toEqual({});
  expect(await read("web1", "'J@password:h.*' address compound")).toEqual({});
  expect(await read("web1", "password:hunter2 address pillar")).toEqual({ db1: "10.0.0.5" });
});

test("a function that fails is named, and the others are published", async () => {
  const { status, stdout } = await fleet.sh(`salt web2 mine.update mine_functions='{test.ping: [], test.pong: []}'`);
  expect([status, stdout]).toEqual([1, expect.stringContaining("'test.pong' failed")]);
  expect(await read("web1", "'*' test.ping")).toEqual({ web2: true });
});

test("entries go with their key, and do not come back with a new one", async () => {
  await fleet.ok("salt-key -y -d db1");
  await fleet.accept(["db1"]);
  expect(await fleet.json("salt-run cache.mine db1 --out=json")).toEqual({ db1: {} });
});
