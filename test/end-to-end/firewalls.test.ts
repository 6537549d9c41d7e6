import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

let machine: Machine;

function ownMachine(): void {
  beforeAll(async () => {
    machine = await startMachine();
  });
  afterAll(() => machine.stop());
}

describe.runIf(needsNamespaces() && needsProgram("iptables", "ip6tables"))("iptables", () => {
  ownMachine();
  const RULES = "iptables -S; iptables -t nat -S; ip6tables -S; cat /etc/iptables/rules.v4 /root/v6";

  test("chains, rules and policies are made once, in order, and saved", async () => {
    await machine.write("/etc/salt/minion.d/save.conf", "iptables.save_filters: [MASQUERADE]");
    const results = await machine.converges(
      `
WEB: iptables.chain_present
jump: {iptables.append: [chain: INPUT, jump: WEB, i: eth0, match: conntrack, ctstate: [NEW, RELATED]]}
web:
  iptables.append: [chain: WEB, jump: ACCEPT, proto: tcp, dports: [80, 443], connstate: NEW, source: not 10.0.0.0/8, comment: 'say "hi"; $x']
log: {iptables.insert: [chain: WEB, position: 1, log-prefix: "not wanted: ", target: LOG, if: "! notebook0"]}
before-last: {iptables.insert: [chain: WEB, position: -1, jump: DROP, protocol: tcp, syn: null]}
nat: {iptables.append: [table: nat, chain: POSTROUTING, o: eth0, jump: MASQUERADE]}
six: {iptables.append: [family: ipv6, chain: INPUT, rules: [{name: a, jump: ACCEPT, source: "::1"}, {name: b, jump: DROP}], save: /root/v6]}
policy: {iptables.set_policy: [chain: FORWARD, policy: DROP, save: True]}`,
      RULES,
    );
    expect(results[0].changes).toEqual({ locale: "WEB" });
    expect(results[6].changes).toEqual({ locale: ["a", "b"] });
    expect((await machine.sh("iptables -S WEB")).split("\n")).toEqual([
      "-N WEB",
      '-A WEB ! -i notebook0 -j LOG --log-prefix "not wanted: "',
      "-A WEB -p tcp -m tcp --tcp-flags FIN,SYN,RST,ACK SYN -j DROP",
      '-A WEB ! -s 10.0.0.0/8 -p tcp -m state --state NEW -m multiport --dports 80,443 -m comment --comment "say \\"hi\\"; $x" -j ACCEPT',
    ]);
    const saved = await machine.call("iptables.get_saved_rules");
    expect(saved.filter.FORWARD.policy).toBe("DROP");
    expect(saved.nat.POSTROUTING.rules).toEqual([]);
    expect(saved.filter.WEB.rules_comment['say "hi"; $x']).toMatchObject({
      source: ["! 10.0.0.0/8"],
      match: ["state", "multiport", "comment"],
      "destination-ports": ["80,443"],
    });
    expect(await machine.sh("grep -c INPUT /root/v6")).toBe("3");
  });

  test("what cannot be done fails and loses no rule", async () => {
    const before = await machine.run(RULES);
    const results = await machine.apply(`
WEB: iptables.chain_absent
INPUT: iptables.chain_absent
typo: {iptables.append: [chain: INPUT, jump: ACCEPT, dprot: 22]}
typo-in-delete: {iptables.delete: [chain: INPUT, jump: ACCEPT, dprot: 22]}
nowhere: {iptables.insert: [chain: INPUT, jump: ACCEPT]}
ports: {iptables.append: [chain: INPUT, jump: ACCEPT, dports: [1, 2]]}
halts: {iptables.append: [chain: INPUT, rules: [{jump: MISSING}, {jump: DROP}]]}`);
    const causes = [/in use/, /built in/, /dprot/, /dprot/, /position/, /protocol/, /MISSING/];
    expect(results).toMatchObject(causes.map((cause) => ({ result: false, comment: expect.stringMatching(cause) })));
    expect(await machine.run(RULES)).toEqual(before);
  });

  test("rules and chains are removed once", async () => {
    await machine.sh("iptables -A INPUT -j DROP");
    await machine.converges(
      `
jump: {iptables.delete: [chain: INPUT, position: 1, jump: WEB, i: eth0, match: conntrack, ctstate: "NEW,RELATED"]}
WEB: iptables.chain_absent
six: {iptables.flush: [family: ipv6]}`,
      RULES,
    );
    expect(await machine.sh("iptables -S | grep -v ^-P; ip6tables -S | grep -c .")).toBe("-A INPUT -j DROP\n3");
  });
});

describe.runIf(needsNamespaces() && needsProgram("firewalld", "dbus-daemon"))("firewalld", () => {
  ownMachine();
  const SLS = `
saltern: {firewalld.service: [ports: [4506/tcp], protocols: [igmp]]}
edge:
  firewalld.present:
    - default: True
    - masquerade: True
    - ports: [8080/tcp]
    - port_fwd: ["80:8080:tcp"]
    - services: [saltern]
    - interfaces: [eth9]
    - rich_rules: ["rule family=ipv4 service name='ssh' source address=10.0.0.0/8 accept"]
    - prune_rich_rules: True`;

  test("while the daemon is down, a dry run predicts and an apply fails", async () => {
    expect(await machine.apply(SLS, "test=True")).toMatchObject([{ result: null }, { result: null }]);
    expect((await machine.apply(SLS))[1]).toMatchObject({
      result: false,
      comment: expect.stringMatching(/not running/),
    });
  });

  test("a zone and a service are made, put in force and pruned", async () => {
    // The daemon asks for kernel modules, which are not the throw-away machine's own.
    await machine.sh("rm -f /usr/sbin/{modprobe,rmmod}");
    for (const name of ["modprobe", "rmmod"]) await machine.write(`/usr/sbin/${name}`, "#!/bin/sh\n", "755");
    // The daemon reads every definition at each reload, so few are left for it.
    await machine.sh(`
      find /usr/lib/firewalld/{services,helpers} -name '*.xml' ! -name ssh.xml ! -name dhcpv6-client.xml -delete
      find /usr/lib/firewalld/zones -name '*.xml' ! -name public.xml ! -name block.xml ! -name drop.xml ! -name trusted.xml -delete
      sed -i 's/^IPv6_rpfilter=.*/IPv6_rpfilter=no/' /etc/firewalld/firewalld.conf
      mkdir /run/dbus; dbus-daemon --system --fork >/dev/null 2>&1
      firewalld --nofork --nopid >/tmp/firewalld.log 2>&1 &`);
    await until("firewalld", async () => (await machine.run("firewall-cmd --state")).status === 0);
    const [, zone] = await machine.converges(SLS, "cat /etc/firewalld/{zones,services}/*.xml");
    expect(zone.changes).toMatchObject({
      default: { old: "public", new: "edge" },
      ports: { old: [], new: ["8080/tcp"] },
    });
    const inForce = Object.values(await machine.call("firewalld.list_all", "permanent=False"))[0];
    expect(inForce).toMatchObject({ services: ["saltern"], masquerade: ["yes"], interfaces: ["eth9"] });

    const [pruned] = await machine.apply("edge: {firewalld.present: [ports: [8000-8100/tcp], prune_ports: True]}");
    expect(Object.keys(pruned.changes).sort()).toEqual(["masquerade", "ports"]);
    expect(await machine.call("firewalld.list_ports", "edge", "permanent=False")).toEqual(["8000-8100/tcp"]);
  });
});
