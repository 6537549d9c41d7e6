import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { QUIET } from "../support/site.ts";

const FILES = {
  "/etc/salt/master": JSON.stringify({ ...QUIET, id: "boss" }),
  "/etc/salt/cloud": "query.selection: [size]\ngrains: {site: one}\n",
  "/etc/salt/cloud.providers": "here: {driver: local, network: net}\n",
  "/etc/salt/cloud.profiles": `small: {provider: "here:local", size: small, grains: {role: none}}
web: {extends: small, grains: {role: web}}
bare: {extends: small, deploy: False}
old: {extends: small, ssh_username: root, spot_config: {spot_price: 1}, siez: big}
`,
  "/srv/salt/site.map":
    "web:\n{% for n in [1] %}\n  - web{{ n }}: {requires: [db1], grains: {n: {{ n }}}}\n{% endfor %}\nbare: db1\n",
  "/srv/salt/net.sls": "net: cloud_network.present\n",
  "/srv/salt/one.sls": "one: {cloud.profile: [profile: bare, size: big]}\n",
  "/srv/salt/none.sls": "one: cloud.absent\n",
  "/srv/salt/account.sls":
    "own: {cloud_network.present: [addresses: 10.99.0.0/24]}\nmade: {cloud_instance.present: [network: own, delete_disk: True]}\n",
  "/etc/salt/proxy": JSON.stringify({
    master: "127.0.0.1",
    acceptance_wait_time: 1,
    proxy: { proxytype: "cloud", driver: "local" },
  }),
};

describe.runIf(needsNamespaces() && needsProgram("nft"))("salt-cloud", () => {
  let machine: Machine;
  const json = async (command: string) => JSON.parse(await machine.sh(`${command} --out=json`));
  const names = async () => Object.keys((await json("salt-cloud -Q")).here?.local ?? {}).sort();
  const changes = async (sls: string) => Object.values((await json(`master orch ${sls}`)).data.boss)[0].changes;

  beforeAll(async () => {
    machine = await startMachine();
    for (const [file, text] of Object.entries(FILES)) await machine.write(file, text);
    await machine.sh("master serve </dev/null >>/tmp/master.log 2>&1 &");
    await until("the master", async () => (await machine.run("master run test.arg")).status === 0);
    await machine.sh("master orch net");
  });

  afterAll(() => machine?.stop());

  test("names what it lacks, and makes nothing", async () => {
    const { status, stderr } = await machine.run("salt-cloud -p old a");
    expect(status).toBe(1);
    expect(stderr).toMatch(/cloud.profiles.*'ssh_username' is not supported.*'spot_config'.*no setting 'siez'/s);
    expect((await machine.run("salt-cloud -H -m x")).stderr).toContain("--hard is not supported");
    await machine.write("/tmp/circle", "bare: {a: {requires: b}, b: {requires: a}}\n");
    expect((await machine.run("salt-cloud -y -m /tmp/circle")).stderr).toContain("in a circle");
    expect(await json("master cloud --list-providers")).toEqual({ here: { local: {} } });
    expect(Object.keys((await json("salt-cloud --list-profiles all")).here.local)).toHaveLength(4);
    expect(await names()).toEqual([]);
  });

  test("a map makes minions once, and destroying asks first and spares another's machines", async () => {
    const map = "salt-cloud -m /srv/salt/site.map";
    expect((await json(`${map} -Q`)).here.local).toEqual({ web1: "Absent", db1: "Absent" });
    expect((await json(`${map} -y -P`)).web1).toMatchObject({ size: "small", private_ips: [expect.any(String)] });
    const { web1 } = await json("salt web1 grains.item site role n -t 60");
    expect(web1).toEqual({ site: "one", role: "web", n: 1 });
    expect((await json("salt-run cloud.map_run salt://site.map")).db1.Message).toContain("already exists");
    expect((await json("salt-cloud -S")).here.local.db1).toEqual({ size: "small" });
    expect((await machine.run("salt-cloud -p bare db1")).status).toBe(1);
    expect((await machine.run(`${map} -d`, { input: "n\n" })).status).toBe(1);

    await machine.write("/etc/salt/cloud.providers", "here: {driver: local, network: net, owner: other}\n");
    await machine.sh(`${map} -d -y`);
    expect(await names()).toEqual(["db1", "web1"]);
    const named = await machine.run("salt-cloud -d db1", { input: "y\n" });
    expect(named).toMatchObject({ status: 0, stderr: expect.stringContaining("did NOT make") });
    await machine.write("/etc/salt/cloud.providers", FILES["/etc/salt/cloud.providers"]);
    await machine.sh(`${map} -d -y`);
    expect(await names()).toEqual([]);
    expect(await machine.sh("salt-key -L")).not.toContain("web1");
  });

  test("the states and runners make and destroy", async () => {
    expect((await changes("one")).one).toMatchObject({ type: "big" });
    expect(await changes("one")).toEqual({});
    expect((await changes("none")).one).toMatchObject({ deleted: "one" });
    expect(Object.keys(await json("salt-run cloud.profile bare a,b size=big"))).toEqual(["a", "b"]);
    expect((await json("salt-run cloud.query")).here.local.b.size).toBe("big");
    await machine.sh("salt-run cloud.destroy a,b");
    expect(await names()).toEqual([]);
  });

  test("a proxy stands for an account", async () => {
    await machine.sh("master proxy --proxyid acct </dev/null >>/tmp/proxy.log 2>&1 &");
    await until("its key", async () => (await machine.sh("salt-key -L")).includes("acct"));
    await machine.sh("salt-key -y -a acct");
    await until("the proxy", async () => (await machine.run("salt acct test.ping")).status === 0);
    expect((await json("salt acct grains.get cloud:driver")).acct).toBe("local");
    await machine.sh("salt acct state.apply account");
    expect(Object.keys((await json("salt acct cloud.list_nodes")).acct)).toEqual(["made"]);
    expect((await machine.run("salt acct state.single gce_network.present x")).stdout).toContain("not for 'gce'");
    expect((await machine.run("salt acct cmd.run true")).stdout).toContain("proxy's host");
  });
});
