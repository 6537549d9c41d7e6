// `salt-ssh`, steps with `ssh: True` and `master bootstrap`, against a real sshd.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needsExecutables } from "../support/executables.ts";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { QUIET } from "../support/site.ts";
import { PASSPHRASE, PASSWORD, SSH_OPTIONS, startSshd } from "../support/sshd.ts";

const ROSTER = `
{% for n in (1, 2) %}
web{{ n }}:
  host: 127.0.0.{{ n }}
  grains: {roles: [web], number: "#{{ n }}"}
{% endfor %}
ops: {host: 127.0.0.1, user: ops, sudo: True, priv: /keys/locked, priv_passwd: ${PASSPHRASE}}
pat: {host: 127.0.0.1, user: pat, sudo: True, priv: /keys/other, passwd: "${PASSWORD}"}
asked: {host: 127.0.0.1, user: pat, priv: /keys/other}
no-sudo: {host: 127.0.0.1, user: pat, sudo: True}
wrong-sudo: {host: 127.0.0.1, user: pat, sudo: True, passwd: wrong}
plain: {host: 127.0.0.1, user: ops}
down: {host: 127.0.0.1, port: 1}
new: {host: 127.0.1.1}
squatted: {host: 127.0.0.1, thin_dir: /var/squatted}
small: {host: 127.0.0.1, thin_dir: /var/small}
`;

const FILES = {
  "/etc/salt/master": JSON.stringify({ ...QUIET, ...SSH_OPTIONS, id: "boss", interface: "127.0.0.1" }),
  "/etc/salt/roster": ROSTER,
  "/srv/pillar/top.sls": "base: {web1: [one]}",
  "/srv/pillar/one.sls": "secret: of-{{ grains.id }}",
  "/srv/salt/motd": "{{ grains.roles[0] }} {{ pillar.get('secret', 'none') }}\n",
  "/srv/salt/motd.sls": "/tmp/motd-{{ grains.id }}: {file.managed: [source: 'salt://motd', template: jinja]}",
  "/srv/salt/slow.sls": `
first: {cmd.run: [name: 'echo {{ grains.id }} >>/tmp/started; until [ -e /tmp/go ]; do sleep 0.1; done']}
second: {cmd.run: [name: 'echo {{ grains.id }} >>/tmp/finished']}`,
  "/srv/salt/steps.sls": `
states: {salt.state: [tgt: 'web*', sls: motd, ssh: True, roster: flat]}
excused: {salt.function: [name: test.echo, arg: [hi], tgt: 'down,web1', tgt_type: list, ssh: True, expect_minions: False]}
refused: {salt.function: [name: test.ping, tgt: 'asked,web1', tgt_type: list, ssh: True, expect_minions: False]}`,
  "/srv/salt/cut.sls": "slow: {salt.state: [tgt: 'web*', sls: slow, ssh: True, batch: 1, concurrent: True]}",
};

const canRun = needsNamespaces() && needsExecutables() && needsProgram("ssh", "sshd", "sudo", "ss");

describe.runIf(canRun)("over SSH", () => {
  let machine: Machine;

  async function json(command: string) {
    const { status, stdout, stderr } = await machine.run(`${command} --out=json`);
    if (!stdout) throw new Error(`${command}: ${stderr}`);
    return { status, value: JSON.parse(stdout) };
  }
  const ssh = (words: string) => json(`salt-ssh ${words} --static`);
  const holds = (what: string, script: string) => until(what, async () => (await machine.run(script)).status === 0);
  const noVisits = () => holds("the visits to end", "! grep -qas 'minion-[0-9a-f]*.visit' /proc/[0-9]*/cmdline");
  const forgetSlow = () => machine.sh("rm -f /tmp/started /tmp/finished /tmp/go");
  async function startMaster() {
    await machine.sh("master serve </dev/null >>/tmp/master.log 2>&1 & echo $! >/tmp/master.pid");
    await holds("the master", "salt-run jobs.active");
  }

  beforeAll(async () => {
    machine = await startMachine();
    await startSshd(machine);
    for (const [file, text] of Object.entries(FILES)) await machine.write(file, text);
  });
  afterAll(() => machine?.stop());

  test("with no daemon, each host gets its files and its own pillar, and the minion is copied once", async () => {
    expect((await ssh("'web*' state.apply motd")).status).toBe(0);
    expect(await machine.sh("cat /tmp/motd-web[12]; rm /tmp/motd-*")).toBe("web of-web1\nweb none");
    const held = "stat -c '%a %i' /var/tmp/.saltern-0 /var/tmp/.saltern-0/minion-*[0-9a-f][0-9a-f][0-9a-f]";
    const before = await machine.sh(held);
    expect(before).toMatch(/^700 \d+\n700 \d+$/);
    await machine.sh("salt-ssh web2 grains.set id web1 force=True");
    expect(await ssh("-E 'web[12]' pillar.items")).toEqual({
      status: 0,
      value: { web1: { secret: "of-web1" }, web2: {} },
    });
    await machine.sh("rm /var/tmp/.saltern-0/host-*/grains");
    expect(await ssh("web1 cmd.run 'exit 3'")).toMatchObject({ status: 20 });
    expect((await ssh("web1 key.rotate")).value.web1).toContain("this call has none");
    expect(await machine.sh(held)).toBe(before);
    await noVisits();
  });

  test("a damaged copy is replaced, and a full disk or another's folder runs nothing", async () => {
    await machine.sh(`for f in /var/tmp/.saltern-0/minion-*; do printf junk | dd of=$f conv=notrunc status=none; done
      mkdir -p /var/squatted/.saltern-0 /var/small; chmod 700 /var/squatted/.saltern-0; chown ops /var/squatted/.saltern-0
      mount -t tmpfs -o size=1m tmpfs /var/small`);
    expect((await ssh("-L web1,squatted,small test.ping")).value).toEqual({
      web1: true,
      squatted: expect.stringContaining("belongs to another user"),
      small: expect.stringContaining("No space left"),
    });
    expect(await machine.sh("ls -A /var/small/.saltern-0 /var/squatted/.saltern-0 | grep -c minion || true")).toBe("0");
  });

  test("passwords, passphrases and sudo work, and no secret is on a command line", async () => {
    const { value } = await ssh(`-L ops,pat cmd.run 'id -un; cat /proc/[0-9]*/cmdline 2>/dev/null | tr "\\0" " "'`);
    for (const seen of [value.ops, value.pat]) {
      expect(seen).toMatch(/^root\n.*StrictHostKeyChecking=yes/s);
      expect([PASSWORD, PASSPHRASE].filter((secret) => seen.includes(secret))).toEqual([]);
    }
    const asked = await machine.sh("salt-ssh asked --askpass -r 'id -un' --out=json", { input: `${PASSWORD}\n` });
    expect(JSON.parse(asked).asked.stdout).toBe("pat\n");
    expect(await ssh("-L asked,no-sudo,wrong-sudo,down test.ping")).toEqual({
      status: 20,
      value: {
        asked: expect.stringContaining("refused the login as pat"),
        "no-sudo": expect.stringContaining("sudo failed for pat"),
        "wrong-sudo": expect.stringContaining("refused the password of pat"),
        down: expect.stringContaining("Connection refused"),
      },
    });
  });

  test("a raw command gives its outputs and status exactly", async () => {
    expect(await ssh(`web1 -r "printf 'é'; cat; echo it\\'s >&2; exit 255"`)).toEqual({
      status: 20,
      value: { web1: { retcode: 255, stdout: "é", stderr: "it's\n" } },
    });
    expect((await machine.run("salt-ssh 'nothing*' -r true")).status).toBe(2);
  });

  test("an unknown or changed host key stops everything", async () => {
    const touch = (flag = "") => ssh(`new -r 'echo x >>/tmp/touched' ${flag}`);
    expect((await touch()).value.new).toContain("The host key of 127.0.1.1 is not known");
    expect((await touch("--accept-new")).status).toBe(0);
    await machine.sh(`sed -i 2d /keys/known; echo "127.0.1.1 $(cat /keys/other.pub)" >>/keys/known`);
    expect((await touch("--accept-new")).value.new).toMatch(/has changed: it is now SHA256:.*\/keys\/known:2/);
    expect(await machine.sh("cat /tmp/touched")).toBe("x");
    expect((await touch("-i")).status).toBe(0);
  });

  test.each([
    ["uname", "echo Linux mips", "is Linux mips, and the master's minion is built for"],
    ["getconf", "exit 1", "has no glibc"],
    ["getconf", "echo glibc 2.9", "has glibc 2.9, and the minion needs glibc 2.28"],
  ])("a host whose %s does '%s' is refused", async (program, script, message) => {
    await machine.write(`/stand-ins/${program}`, `#!/bin/sh\n${script}\n`, "755");
    const { value } = await ssh("web1 test.ping").finally(() => machine.sh("rm -r /stand-ins"));
    expect(value.web1).toContain(message);
  });

  test("a job whose connection is cut is lost, and ends after its current state", async () => {
    const running = ssh("web1 state.apply slow");
    await holds("the first state", "test -s /tmp/started");
    await machine.sh("for pid in $(ss -Htnp dport = :22 | grep -oP 'pid=\\K\\d+'); do kill -9 $pid; done");
    expect(await running).toEqual({ status: 20, value: { web1: expect.stringContaining("[Lost]") } });
    await holds("sshd to notice", "! ss -Htnp sport = :22 | grep -q sshd");
    await machine.sh("touch /tmp/go");
    await noVisits();
    expect(await machine.sh("cat /tmp/started; test ! -e /tmp/finished")).toBe("web1");
  });

  test("steps reach hosts, and only one that is away counts as silent", async () => {
    await startMaster();
    expect((await machine.run("master plan steps")).stdout).toContain("/tmp/motd-web2");
    const { data } = (await json("salt-run state.orch steps")).value;
    const steps = Object.fromEntries(Object.values(data.boss).map((one) => [one.__id__, one]));
    expect(Object.keys(steps.states.changes.ret)).toEqual(["web1", "web2"]);
    expect(steps).toMatchObject({
      states: { result: true },
      excused: { result: true, changes: { ret: { web1: "hi" } } },
      refused: { result: false, comment: expect.stringContaining("refused the login") },
    });
    expect((await json(`salt-run jobs.lookup_jid ${steps.excused.__jid__}`)).value.web1).toBe("hi");
  });

  test("a master that is killed repeats nothing, goes on with the other hosts, and resumes the lost one", async () => {
    await forgetSlow();
    await machine.sh("master orch cut </dev/null >/dev/null 2>&1 &");
    await holds("the first host", "test -s /tmp/started");
    await machine.sh("kill -9 $(cat /tmp/master.pid)");
    await holds("the master to end", "! grep -qas 'saltern-worke[r]' /proc/[0-9]*/cmdline");
    await machine.sh("touch /tmp/go");
    await noVisits();
    await startMaster();
    const { id } = (await json("master runs list")).value.find(({ title }) => title.includes("cut"));
    const attached = await machine.run(`master runs attach ${id}`);
    expect(attached.stdout + attached.stderr).toMatch(/web1 \(job \d+\): lost/);
    expect(await machine.sh("cat /tmp/started")).toBe("web1\nweb2");
    await machine.sh(`master runs resume ${id}`);
    expect(await machine.sh("cat /tmp/started")).toBe("web1\nweb2\nweb1");
  });

  test("bootstrap enrols a host, twice, says why others failed, and leaves no token", async () => {
    const bootstrap = (words: string) => json(`master bootstrap ${words}`);
    await machine.write("/etc/salt/minion", JSON.stringify(QUIET));
    expect(await bootstrap("-L web1,down,asked --label site=a --grain tier=1")).toEqual({
      status: 1,
      value: {
        web1: { result: true, status: "enrolled" },
        down: { result: false, status: "unreachable", comment: expect.stringContaining("Connection refused") },
        asked: { result: false, status: "failed", comment: expect.stringContaining("refused the login") },
      },
    });
    const { web1 } = (await json("salt --label site:a grains.item roles number tier pid")).value;
    expect(web1).toMatchObject({ roles: ["web"], number: "#1", tier: 1 });
    expect(await bootstrap("web1 --label site=b")).toEqual({
      status: 0,
      value: { web1: { result: true, status: "already enrolled" } },
    });
    expect((await json("salt --label site:b grains.get pid")).value).toEqual({ web1: web1.pid });
    expect((await json("master keys token list")).value).toEqual([]);
    expect((await bootstrap("plain")).value.plain.comment).toContain("needs root");
  });

  test("--wipe leaves nothing", async () => {
    expect((await ssh("web1 test.ping --wipe")).value).toEqual({ web1: true });
    await holds("the folder to go", "! ls -A /var/tmp | grep -q '^.saltern-0'");
  });
});
