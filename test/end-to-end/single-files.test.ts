// The single files, each daemon in a network namespace of its own, and the minions in a root that holds next to nothing.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needsExecutables, PACKAGE_FOLDER_INSIDE as OUT } from "../support/executables.ts";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const HOSTS = { boss: "10.9.0.1", lb: "10.9.0.2", web1: "10.9.0.3", web2: "10.9.0.4" };
const MINIONS = ["lb", "web1", "web2"];

const BARE_ROOT = `mkdir -p /bare/{bin,dev,etc,proc,tmp}; chmod 1777 /bare/tmp
for program in ${OUT}/minion /bin/sh $(type -P cat id haproxy); do
  cp -L $program /bare/bin/; cp -L --parents $(ldd $program | grep -o '/[^ ]*') /bare
done
ln -s minion /bare/bin/salt-call; ln -s minion /bare/bin/salt-minion
mount --rbind /proc /bare/proc; mount --rbind /dev /bare/dev
printf 'root:x:0:0::/:/bin/sh\\nann:x:7:8::/tmp:/bin/sh\\nbob:x:9:8::/tmp:/bin/sh\\n' >/bare/etc/passwd
printf 'root:x:0:\\nstaff:x:8:\\nwheel:x:10:bob\\n' >/bare/etc/group`;

const NETWORK = `ip link add switch type bridge; ip link set switch up
join() {
  ip netns add $1; ip link add $1 type veth peer name eth0 netns $1; ip link set $1 master switch up
  ip -n $1 address add $2/24 dev eth0; ip -n $1 link set eth0 up; ip -n $1 link set lo up
}`;

// In place of the example's shop, which needs Node: an HAProxy that holds each request, and then gives its release.
const SERVICE = `{%- set home = grains['home'] %}
shop.cfg:
  file.managed:
    - name: {{ home }}/shop.cfg
    - makedirs: True
    - contents: |
        global
          maxconn 100
        frontend shop
          mode http
          timeout client 60s
          bind :8000
          tcp-request inspect-delay 300ms
          tcp-request content accept if WAIT_END
          http-request return status 200 content-type text/plain file {{ home }}/release

shop:
  cmd.wait:
    - name: kill -KILL $(cat shop.pid); haproxy -D -f shop.cfg -p shop.pid
    - cwd: {{ home }}
    - require: [file: shop.cfg]
`;

const UNDER_LOAD = `ask() { ip netns exec lb curl -qfsS --noproxy '*' http://127.0.0.1:8000/ 2>/dev/null || echo lost; }
for client in 1 2 3 4; do (ask; until [ -e /tmp/done ]; do ask; done; ask) >/tmp/client$client & done
until [ -s /tmp/client1 ]; do sleep 0.1; done
${OUT}/master orch upgrade pillar='{version: "2.0", patience: 60}'; status=$?
touch /tmp/done; wait; exit $status`;

// The tests share one machine, and each goes on from the one before.
describe.runIf(needsNamespaces() && needsProgram("haproxy", "curl") && needsExecutables())("the single files", () => {
  let machine: Machine;
  const master = (words: string) => machine.run(`${OUT}/master ${words}`);
  const inside = (id: string) => `ip netns exec ${id} env -i $(type -P chroot) /bare`;
  const onWeb1 = async (words: string) => JSON.parse((await master(`exec web1 ${words} --out=json`)).stdout).web1;
  const configure = (file: string, options: object) => machine.write(file, JSON.stringify(options));
  const saysAll = (words: string, ending: string) =>
    until(words, async () => {
      const { stdout } = await master(words);
      return MINIONS.every((id) => stdout.includes(id + ending));
    });

  beforeAll(async () => {
    machine = await startMachine();
    const joins = Object.entries(HOSTS).map(([id, address]) => `join ${id} ${address}`);
    await machine.sh([BARE_ROOT, NETWORK, ...joins].join("\n"));
    await machine.sh("cp -r /opt/saltern/examples/rolling-upgrade/salt /srv");
    await machine.write("/srv/salt/app/service.sls", SERVICE);
    await configure("/srv/pillar/top.sls", { base: { "*": ["site"] } });
    const nodes = { web1: `${HOSTS.web1}:8000`, web2: `${HOSTS.web2}:8000` };
    await configure("/srv/pillar/site.sls", { programs: { haproxy: "haproxy" }, nodes });
    await configure("/etc/salt/master", { id: "boss", interface: HOSTS.boss, timeout: 60, enable_fqdns_grains: false });
    await machine.sh(`ip netns exec boss ${OUT}/master serve -d`);
    for (const id of MINIONS) {
      const grains = { roles: [id === "lb" ? "balancer" : "web"], home: `/${id}/home`, port: 8000 };
      const own = { id, root_dir: `/${id}`, grains, "haproxy.socket": "/lb/admin.sock", enable_fqdns_grains: false };
      await configure(`/bare/${id}/minion`, {
        ...own,
        master: HOSTS.boss,
        acceptance_wait_time: 1,
        worker_memory: 200,
      });
      await machine.sh(`${inside(id)} /bin/${id === "lb" ? "salt-minion" : "minion serve"} -d -c /${id}`);
    }
    await saysAll("keys list --out=json", '"');
    await master("keys accept '*' --yes");
    await saysAll("exec '*' test.ping -t 3 --out=txt", ": True");
  });
  afterAll(() => machine?.stop());

  test("the minion needs only the C and C++ libraries", async () => {
    const needed = (await machine.sh(`ldd ${OUT}/minion`)).match(/^\s*\S+(?= =>)/gm).map((name) => name.trim());
    expect(needed.filter((name) => !/^lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so/.test(name))).toEqual([]);
    expect(await machine.sh("ls /bare/bin | xargs")).toBe("cat haproxy id minion salt-call salt-minion sh");
  });

  test("a rolling upgrade behind HAProxy loses no request", async () => {
    await machine.sh(`${OUT}/master exec 'web*' state.apply; ${OUT}/master exec lb state.apply`);
    const { status, stdout, stderr } = await machine.run(UNDER_LOAD);
    expect(status, stdout + stderr).toBe(0);
    expect(await machine.sh("sort -u /tmp/client*")).toBe("1.0\n2.0");
    expect(await machine.sh("cat /bare/web*/home/release")).toBe("2.0\n2.0");
  });

  test("Node has nothing to warn of", async () => {
    expect(await machine.sh("cat /var/log/saltern/master.log /bare/*/var/log/saltern/minion.log")).not.toContain(
      "(node:",
    );
  });

  test("a worker has its memory cap, and the commands that it runs do not", async () => {
    expect(await onWeb1("cmd.run 'cat /proc/$PPID/environ'")).toContain("--max-old-space-size=200");
    expect(await onWeb1("cmd.run 'cat /proc/self/environ'")).not.toContain("NODE_OPTIONS");
  });

  test("users and locks work without getent, setpriv and flock", async () => {
    expect(await onWeb1("cmd.run id runas=ann")).toBe("uid=7(ann) gid=8(staff) groups=8(staff)");
    expect(await onWeb1("cmd.run id runas=bob")).toContain("install 'setpriv'");
    const call = `${inside("web1")} /bin/salt-call -c /web1 --local`;
    await machine.sh(`for key in a b c; do ${call} data.update $key 1 & done; wait`);
    expect(JSON.parse(await machine.sh(`${call} data.items --out=json`)).local).toEqual({ a: 1, b: 1, c: 1 });
  });

  test("the master replaces an add-on that is not its own", async () => {
    const addon = "$(find /tmp/other -name libsql.node)";
    await configure("/tmp/other/master", { root_dir: "/tmp/other", interface: "127.0.0.1" });
    const startAndStop = `${OUT}/master serve -d -c /tmp/other --pid-file /tmp/pid
      kill $(cat /tmp/pid); while [ -e /tmp/pid ]; do sleep 0.1; done`;
    await machine.sh(
      `${startAndStop}; cp ${addon} /tmp/sound; file=${addon}; rm $file; echo damaged >$file; ${startAndStop}`,
    );
    expect(await machine.sh(`cmp /tmp/sound ${addon}; stat -c %a $(dirname ${addon})`)).toBe("700");
  });

  test("a file that was cut short says so", async () => {
    const { status, stderr } = await machine.run(
      `install ${OUT}/minion /tmp/cut; truncate -s -1000 /tmp/cut; /tmp/cut; s=$?; rm /tmp/cut; exit $s`,
    );
    expect([status, stderr]).toEqual([1, "/tmp/cut is damaged: it was cut short or stripped. Copy it again.\n"]);
  });

  test("the demo needs no Node, and says so when it has no minion", async () => {
    await machine.sh(`for file in $(type -aP node); do rm -f $file 2>/dev/null || true; done; cp ${OUT}/master /tmp/`);
    expect((await machine.run("/tmp/master demo")).stderr).toContain("There is no single-file minion");
    expect(await machine.sh(`${OUT}/master demo`)).toContain("The site stayed up throughout.");
  });
});
