import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needsExecutables, PACKAGE_FOLDER_INSIDE } from "../support/executables.ts";
import { type Machine, startMachine } from "../support/machine.ts";
import { needsNamespaces, needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const MINION = `${PACKAGE_FOLDER_INSIDE}/minion`;
const SALTS_OWN =
  "id: old\nmaster: 127.0.0.9\nmaster_port: 1\nmaster_finger: 'aa:bb'\nenable_fqdns_grains: false\ngrains: {site: a}\n";
const LEFT =
  "ls -d /usr/local/saltern.* /usr/local/{bin/minion,lib/saltern-minion} /etc/init.d/saltern* /etc/rc?.d/*saltern* /etc/systemd/system/saltern* /etc/salt/saltern.d /etc/saltern/pki/minion/* 2>/dev/null || true";

// The tests share one machine, which is also the master's, and each goes on from the one before.
describe.runIf(needsNamespaces() && needsProgram("curl", "update-rc.d") && needsExecutables())("minion install", () => {
  let machine: Machine;
  let fingerprint: string;
  const makeToken = async (flags = "") => JSON.parse(await machine.sh(`master keys token ${flags} --out=json`));
  const pid = () => machine.sh("cat /var/run/saltern-minion.pid");

  beforeAll(async () => {
    machine = await startMachine();
    await machine.write("/etc/salt/minion", SALTS_OWN);
    await machine.write("/etc/salt/master", "interface: 127.0.0.1\ntimeout: 120\nenable_fqdns_grains: false\n");
    await machine.sh("master serve -d </dev/null");
  });
  afterAll(() => machine?.stop());

  test("the pasted line runs nothing from another master, and no other file than it names", async () => {
    const made = await makeToken();
    fingerprint = made.fingerprint;
    const otherKey = made.line.replace(/sha256\/\/\S+/, `sha256//${Buffer.alloc(32).toString("base64")}`);
    expect((await machine.run(otherKey)).stderr).toContain("pinned public key");
    const otherFile = made.line.replace(/echo "\w{64}/, `echo "${"0".repeat(64)}`);
    expect(await machine.run(otherFile)).toMatchObject({ status: 1, stderr: expect.stringContaining("did NOT match") });
    for (const flags of ["--fingerprint 12", "--id a/b", "--master a:b", "--token 12", "--grain x", "--key /etc/hosts"])
      expect((await machine.run(`${MINION} ${made.install.slice(7)} ${flags}`)).status, flags).not.toBe(0);
    expect(await machine.sh(LEFT)).toBe("");
  });

  test("the pasted line makes a minion that answers, beside Salt's configuration; again, it changes nothing", async () => {
    const { line, install } = await makeToken("--id 'web*' --label role=web");
    expect(await machine.sh(`${line} --id web1 --grain roles=a --grain roles=b`)).toContain("web1 has joined");
    const grains = await machine.sh("master exec --label role:web grains.item roles site --out=json");
    expect(JSON.parse(grains)).toEqual({ web1: { roles: ["a", "b"], site: "a" } });
    expect(await machine.sh("cat /etc/salt/minion")).toBe(SALTS_OWN.trim());
    expect(await machine.sh(LEFT)).toMatch(/rc2\.d\/S\d+saltern-minion/);

    const before = await pid();
    const again = await machine.sh(`/usr/local/bin/${install}`);
    expect(again).toMatch(/^The service .* runs already.\nweb1 has joined/);
    expect(await pid()).toBe(before);
    expect(await machine.sh(LEFT)).not.toMatch(/join\.token|local\/saltern\./);
    await machine.sh(`${MINION} install --grain site=b`);
    expect(await pid()).not.toBe(before);
    await until("the link", async () => /ok +link/.test((await machine.run(`${MINION} doctor`)).stdout));
  });

  test("uninstall ends the daemon and keeps the key, and a machine without it is denied, token or not", async () => {
    const daemon = await pid();
    await machine.sh("/usr/local/bin/minion uninstall");
    expect(await machine.sh(`cat /proc/${daemon}/cmdline 2>/dev/null || true`)).toBe("");
    expect(await machine.sh(`{ ${LEFT}; } | xargs -n1 basename`)).toBe("master.finger\nminion.key");
    await machine.sh(`${MINION} uninstall --purge`);
    expect(await machine.sh(LEFT)).toBe("");

    const { token } = await makeToken();
    const flags = `--master 127.0.0.1 --fingerprint ${fingerprint} --id web1 --token -`;
    const rebuilt = await machine.run(`${MINION} install ${flags}`, { input: `${token}\n` });
    expect(rebuilt).toMatchObject({ status: 3, stderr: expect.stringContaining("never replaces an accepted key") });
    expect(await machine.sh("master keys list")).toMatch(/web1 +accepted.*role=web\nweb1 +denied +127/);
    await machine.sh(`${MINION} uninstall --purge`);
  });

  // No init system runs here, so stand-ins note what they are asked.
  const standIn = (name: string) =>
    machine.write(
      `/usr/local/sbin/${name}`,
      `#!/bin/sh\necho "${name} $*" >>/tmp/asked\ncase "$*" in *is-active*|*status) exit 3; esac\n`,
      "755",
    );
  const asked = async () =>
    (await machine.sh("cat /tmp/asked; : >/tmp/asked")).replaceAll(" saltern-minion", "").split("\n");

  test("under systemd, with a key that was accepted beforehand and another configuration folder", async () => {
    await standIn("systemctl");
    await machine.sh("mkdir -p /run/systemd/system; master keys generate db1 --dir /tmp");
    const flags = `-c '/etc/my 100%' --master 127.0.0.1 --fingerprint ${fingerprint} --id db1 --key /tmp/db1.pem`;
    expect(await machine.sh(`${MINION} install ${flags}`)).toContain("db1 has joined");
    expect(await machine.sh("grep ExecStart /etc/systemd/system/saltern-minion.service")).toBe(
      'ExecStart=/usr/local/lib/saltern-minion/minion serve -c "/etc/my 100%%"',
    );
    await machine.sh(`${MINION} uninstall --purge -c '/etc/my 100%'; rm -r /run/systemd`);
    const actions = ["daemon-reload", "enable", "is-active --quiet", "start", "stop", "disable", "daemon-reload"];
    expect(await asked()).toEqual(actions.map((action) => `systemctl ${action}`));
    expect(await machine.sh(LEFT)).toBe("");
  });

  test("under OpenRC, first for an image and then with an operator to accept it", async () => {
    for (const name of ["rc-update", "rc-service"]) await standIn(name);
    await machine.sh(`mkdir /run/openrc; ${MINION} install --master 127.0.0.1 --fingerprint ${fingerprint} --no-start`);
    expect(await asked()).toEqual(["rc-update add default"]);
    expect(await machine.sh(LEFT)).not.toContain("minion.key");
    expect(await machine.sh(". /etc/init.d/saltern-minion; echo $command $command_args")).toBe(
      "/usr/local/lib/saltern-minion/minion serve",
    );
    expect(await machine.sh(`${MINION} install --id app1`)).toContain("master keys accept app1");
    expect((await asked()).at(-1)).toBe("rc-service start");
    expect((await machine.run(`${MINION} install --master nowhere.invalid`)).status).toBe(3);
    expect((await machine.run(`${MINION} doctor`)).stdout).toMatch(/FAIL +daemon.*rc-service.*FAIL +name/s);
  });
});
