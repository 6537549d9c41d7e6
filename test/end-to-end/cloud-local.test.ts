import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { invite } from "../../master/cloud/enrol.ts";
import { toDict } from "../../shared/values/value.ts";
import { testContext } from "../support/context.ts";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { providerSuite } from "../support/provider-suite.ts";
import { until } from "../support/scratch.ts";
import { QUIET } from "../support/site.ts";

describe.runIf(needsNamespaces() && needsProgram("nft", "haproxy", "curl"))("the local provider", () => {
  let machine: Machine;
  const FOLDER = "/var/lib/saltern/master/cloud/local";
  const master = (...args: string[]) => machine.run('master "$@"', { args });

  async function orch(sls: string) {
    const { stdout } = await master("orch", sls, "--out=json");
    return Object.fromEntries(Object.values(JSON.parse(stdout).data.boss).map((result) => [result.__id__, result]));
  }

  async function startMaster() {
    await machine.sh("master serve </dev/null >>/tmp/master.log 2>&1 & echo $! >/tmp/master.pid");
    await until("the master", async () => (await master("run", "test.arg")).status === 0);
  }

  beforeAll(async () => {
    machine = await startMachine();
    await machine.write("/etc/salt/master", JSON.stringify({ ...QUIET, id: "boss" }));
    await machine.write("/etc/salt/cloud.providers", "local: {driver: local}\n");
    await machine.sh("cp /opt/saltern/examples/cloud-local/salt/* /srv/salt/");
    await startMaster();
  });

  afterAll(() => machine?.stop());

  providerSuite(() => ({
    writeSls: (name, text) => machine.write(`/srv/salt/${name}.sls`, text),
    master,
    type: "small",
    images: ["one", "two"],
    tamper: () => machine.sh("nsenter --net=$(echo /run/netns/*) nft add rule inet saltern input tcp dport 22 accept"),
  }));

  test("the example goes from nothing to a site behind a firewall, and back", async () => {
    const traces = `ip -brief link; ip netns list; nft list ruleset; master keys list; master keys token list
      find ${FOLDER} -type f ! -name lock; pgrep -c 'haproxy' || true; pgrep -fc '[c]loud/local/instances' || true`;
    await machine.write("/tmp/traces", traces);
    const before = await machine.sh("bash /tmp/traces 2>&1");
    expect(await master("lint", "site")).toMatchObject({ status: 0 });
    const planned = await master("plan", "site");
    expect(planned.stdout).toContain("8 to create, 2 not predictable");
    expect(planned.stdout).toContain("values: (known only in the run)");

    const results = await orch("site");
    expect(Object.values(results).filter(({ result }) => !result)).toEqual([]);
    const [balancer, web1] = [results.lb.outputs.ip, results.web1.outputs.ip];
    expect(await machine.sh(`cat ${FOLDER}/hosts`)).toBe(`${balancer} www.local.test`);
    const answers = new Set<string>();
    await until(
      "all the nodes to answer",
      async () => answers.add(await machine.sh(`curl -sS ${balancer}`)).size === 3,
    );
    expect([...answers].sort()).toEqual(["web1", "web2", "web3"].map((name) => `Hello from ${name}`));
    const TIMED_OUT = 28;
    expect((await machine.run(`curl -s --max-time 1 ${web1}:8080`)).status).toBe(TIMED_OUT);
    expect(Object.values(await orch("site")).filter(({ changes }) => Object.keys(changes).length)).toEqual([]);

    const destroyed = await machine.run("master cloud destroy site", { input: "y\n" });
    expect(destroyed).toMatchObject({ status: 0, stdout: expect.stringContaining("8 resources to delete") });
    expect(await machine.sh("bash /tmp/traces 2>&1")).toBe(before);
  });

  test("a run whose master is killed makes each instance once, and one that has stopped is started again", async () => {
    const names = ["a1", "a2", "a3"];
    const made = `[network: net, delete_disk: True, wait_for_minion: True, names: [${names}]]`;
    await machine.write("/srv/salt/few.sls", `net: cloud_network.present\nfew: {cloud_instance.present: ${made}}`);
    const { stdout: started } = await master("orch", "few", "--detach");
    await until("the first instance", () => machine.sh("ip netns list"));
    await machine.sh("kill -9 $(cat /tmp/master.pid)");
    await startMaster();
    expect(await master("runs", "attach", /\d{20}/.exec(started)?.[0] ?? started)).toMatchObject({ status: 0 });
    expect((await machine.sh("ip netns list")).split("\n")).toHaveLength(3);
    const answers = JSON.parse((await master("exec", "*", "test.ping", "--out=json", "--static", "-t", "60")).stdout);
    expect(answers).toEqual({ a1: true, a2: true, a3: true });

    await machine.sh("one=$(ls /run/netns | head -1); kill -9 $(ip netns pids $one); ip netns delete $one");
    await until("the plan to show it", async () => (await master("plan", "few")).stdout.includes("1 to create"));
    expect(await master("orch", "few")).toMatchObject({ status: 0 });
    expect(await master("cloud", "destroy", "few", "-y")).toMatchObject({ status: 0 });
    expect(await machine.sh("ip netns list; master keys list")).not.toMatch(/slti|a\d/);
  });

  test("the start-up script that a real cloud gets configures the minion and installs it once", async () => {
    const base = testContext({ options: { minion_binary: "/nowhere" } });
    const enrolling = { invite: async () => ({ token: "name.secret", fingerprint: "ab:cd" }) };
    const account = { name: "far", provider: {}, minion: toDict({ master: "10.0.0.9", master_port: 4600 }) };
    const minion = { grains: toDict({ motto: "it's $(true)" }) };
    const invited = await invite({ ...base, fleet: { enrolling } }, account, { id: "far1", isFresh: true }, minion);
    expect(invited.warnings).toEqual([expect.stringContaining("only if its image has the minion")]);
    await machine.write("/tmp/image/minion", '#!/bin/sh\necho "$@"', "755");
    await machine.write("/tmp/image/boot", invited.enrolment.script, "755");
    expect(await machine.sh("PATH=/tmp/image:$PATH; boot; boot")).toBe(
      "install --master 10.0.0.9:4600 --fingerprint abcd --token name.secret --id far1",
    );
    expect(await machine.call("grains.get", "motto")).toBe("it's $(true)");
  });

  test("leaves alone what another master made", async () => {
    await machine.write("/srv/salt/theirs.sls", "theirs: {cloud_network.present: [addresses: 10.9.0.0/24]}");
    await machine.write("/srv/salt/drop.sls", "theirs: cloud_network.absent");
    await orch("theirs");
    await machine.write("/etc/salt/cloud.providers", "local: {driver: local, owner: another}\n");
    expect((await master("cloud", "destroy", "theirs", "-y")).stdout).toContain("kept: this master did not make it");
    expect((await orch("drop")).theirs).toMatchObject({ result: false, comment: expect.stringContaining("force") });
    expect(await machine.sh("ip -brief address")).toContain("10.9.0.1/24");
  });
});
