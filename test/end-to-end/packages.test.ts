import fs from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packages } from "../../packaging/linux/contents.ts";
import { buildDeb } from "../../packaging/linux/deb.ts";
import { buildRpm } from "../../packaging/linux/rpm.ts";
import { needsPackages, PACKAGE_FOLDER_INSIDE as OUT } from "../support/executables.ts";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";

const CONF = "/etc/salt/saltern.d/00-minion.conf";
const tools = ["dpkg", "rpm", "rpmbuild", "systemd-analyze", "logrotate", "man", "zsh"];

// The tests share one machine, and each goes on from the one before.
describe.runIf(needsNamespaces() && needsProgram(...tools) && needsPackages())("the packages", () => {
  let machine: Machine;
  /** Without the checkout's commands on PATH. */
  const sh = (script: string) => machine.sh(`PATH=/usr/sbin:/usr/bin:/sbin:/bin; ${script}`);
  const asked = () => sh("cat /tmp/asked; : >/tmp/asked");

  beforeAll(async () => {
    machine = await startMachine();
    // Slim images leave manuals out. No systemd runs here, so a stand-in notes what it is asked.
    await machine.sh("rm -f /etc/dpkg/dpkg.cfg.d/* /usr/bin/systemctl; mkdir -p /run/systemd/system; : >/tmp/asked");
    await machine.write(
      "/usr/bin/systemctl",
      '#!/bin/sh\ncase "$*" in *saltern*) echo "$*" >>/tmp/asked; esac\n',
      "755",
    );
  });
  afterAll(() => machine?.stop());

  /** An earlier release of the minion's package, whose program only says so. */
  async function copyEarlier(format, build) {
    const folder = scratch({ minion: "#!/bin/sh\necho earlier\n" });
    fs.chmodSync(`${folder}/minion`, 0o755);
    const made = await build(packages(format, folder)[0], "0.0.1", scratch());
    await machine.write(`/tmp/earlier.${format}`, fs.readFileSync(made));
  }

  test("have checksums", async () => {
    const said = await sh(`cd ${OUT}; sha256sum -c SHA256SUMS`);
    expect(said.match(/: OK$/gm)).toHaveLength(8);
  });

  test("a .deb starts nothing at first, and an upgrade keeps the configuration and restarts the daemon", async () => {
    await copyEarlier("deb", buildDeb);
    expect(await sh("dpkg -i /tmp/earlier.deb; minion")).toMatch(/Next: edit.*earlier$/s);
    expect(await asked()).toBe("");
    await sh(`echo 'id: kept' >>${CONF}; dpkg -i ${OUT}/*.deb`);
    expect(await asked()).toBe("--no-block try-restart saltern-minion.service");
    expect(await sh("minion call grains.get id --out=txt")).toBe("local: kept");
    expect(await sh("dpkg --verify saltern-minion saltern-master saltern-salt-names")).toMatch(
      /^\S+ +c \S+00-minion.conf$/,
    );
  });

  test("own nothing of Salt's but for the package of its names", async () => {
    const files = (await sh("dpkg -L saltern-minion saltern-master")).split("\n");
    expect(files.filter((file) => /salt(?!ern)/.test(file) && !file.startsWith("/etc/salt/saltern.d"))).toEqual([
      "/etc/salt",
      "/etc/salt",
    ]);
    expect(await sh("dpkg-query -W -f '${Conflicts}' saltern-salt-names")).toBe("salt-common");
    expect(await sh("salt-call test.ping --out=txt; salt-key --version")).toMatch(/^local: True\nsalt-key \d/);
    await sh("cmp /usr/bin/minion /usr/lib/saltern/minion");
  });

  test("have sound units and rotation", async () => {
    const units = "saltern-minion.service saltern-master.service salt-minion.service";
    expect(await sh(`systemd-analyze verify ${units} 2>/tmp/said; grep -i salt /tmp/said || true`)).toBe("");
    await sh("mkdir -p /var/log/saltern; echo old >/var/log/saltern/minion.log");
    await sh("logrotate --force --state /tmp/rotated /etc/logrotate.d/saltern-*");
    expect(await sh("cd /var/log/saltern; cat minion.log; zcat minion.log.1.gz")).toBe("old");
  });

  test("have manuals", async () => {
    const read = (name: string) => sh(`MANWIDTH=200 man --warnings -l /usr/share/man/man1/${name}.1.gz 2>&1`);
    const [master, call] = [await read("master"), await read("salt-call")];
    expect(master).toMatch(/^MASTER\(1\).*master keys accept \[flags\] <globs\.\.\.>.*--config-dir/s);
    expect(call).toMatch(/^SALT-CALL\(1\).*--retcode-passthrough/s);
    expect(master + call).not.toMatch(/troff|--saltfile/);
  });

  test.each([
    ["master", "ke", "keys"],
    ["master", "-c /etc/salt keys acc", "accept"],
    ["master", "keys accept web1 --ye", "--yes"],
    ["salt-call", "--loc", "--local"],
  ])("complete %s %s", async (name, typed, word) => {
    const bash = `. /usr/share/bash-completion/completions/${name}; COMP_WORDS=(${name} ${typed})
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); $(complete -p ${name} | grep -o '_saltern\\S*'); echo "\${COMPREPLY[*]}"`;
    expect(await sh(bash)).toBe(word);
    const zsh = `words=(${name} ${typed}); CURRENT=$#words; _describe() { print -l -- \${(P)2} }; autoload _${name}; _${name}`;
    expect(await machine.sh('zsh -fc "$1"', { args: [zsh] })).toMatch(new RegExp(`^${word}:\\w`, "m"));
  });

  test("removing a .deb keeps keys and configuration, and purging leaves only Salt's files", async () => {
    await machine.write("/etc/salt/master", "interface: 127.0.0.1\n");
    await sh("master serve -d --pid-file /tmp/pid; kill $(cat /tmp/pid); while [ -e /tmp/pid ]; do sleep 0.1; done");
    await sh("dpkg -r saltern-salt-names saltern-minion saltern-master");
    expect((await asked()).split("\n").sort()).toEqual(["stop saltern-master.service", "stop saltern-minion.service"]);
    await sh(`test ! -e /usr/bin/minion; test -s /etc/saltern/pki/master/master.pem; grep -q kept ${CONF}`);
    await sh("dpkg -P saltern-minion saltern-master");
    const left = "ls -d /etc/salt/* /etc/saltern /var/{lib,cache,log,run}/saltern /usr/lib/saltern 2>/dev/null || true";
    expect(await sh(left)).toBe("/etc/salt/master\n/etc/salt/minion");
  });

  test("an .rpm installs, upgrades and is erased", async () => {
    await copyEarlier("rpm", buildRpm);
    // This machine's libraries are not in rpm's database.
    const rpm = "rpm --dbpath /tmp/rpm --nodeps";
    expect(await sh(`${rpm} -i /tmp/earlier.rpm; minion`)).toMatch(/Next: edit.*earlier$/s);
    await sh(`echo 'id: kept' >>${CONF}; ${rpm} -U ${OUT}/*.rpm`);
    expect(await asked()).toBe("--no-block try-restart saltern-minion.service");
    expect(await sh("salt-call grains.get id --out=txt; master --version")).toMatch(/^local: kept\nmaster \d/);
    await sh(`${rpm} -V saltern-master saltern-salt-names; ${rpm} -e saltern-minion saltern-master saltern-salt-names`);
    await sh(`test ! -e /usr/bin/minion; test ! -e /usr/lib/saltern; grep -q kept ${CONF}.rpmsave`);
    expect(await asked()).toContain("stop saltern-minion.service");
  });
});
