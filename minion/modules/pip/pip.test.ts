import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";
import { isMet } from "./requirements.ts";

test.each([
  ["Some_Thing", true],
  ["some-thing == 1.4.0", true],
  ["some-thing >= 1.2, < 1.10", true],
  ["some-thing ~= 1.2", true],
  ["some-thing ~= 1.2.0", false],
  ["some-thing != 1.*", false],
  ["git+https://example.org/x.git#egg=some-thing", true],
  ["other", false],
  ["some-thing >= 1.4rc1", undefined],
  ["some-thing[extra]", undefined],
  ["some-thing; python_version < '3'", undefined],
  ["some_thing-1.4-py3-none-any.whl", undefined],
])("with some-thing 1.4, %s is met: %s", (requirement, expected) => {
  expect(isMet(requirement, new Map([["some-thing", "1.4"]]))).toBe(expected);
});

const WHEELS = `
import zipfile
for name, version, more in [("ant", "1.0", ""), ("ant", "2.0", ""), ("Big_Bee", "1.0", "Requires-Dist: lib\\n"), ("lib", "1.0", ""), ("cat", "1.0", "")]:
    with zipfile.ZipFile(f"/srv/wheels/{name}-{version}-py3-none-any.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n{more}")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{info}/RECORD", "")
`;

describe.runIf(needsNamespaces() && needsProgram("/usr/bin/python3", "/usr/bin/pip3"))("pip", () => {
  let machine: Machine;
  const WITNESS = "ls -d /srv/home/env/lib/*/site-packages/*.dist-info";

  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh("rm -rf /root/.pip /root/.config/pip /etc/xdg/pip; mkdir /srv/wheels; python3 -", {
      input: WHEELS,
    });
    await machine.write("/etc/pip.conf", "[global]\nno-index = true\nfind-links = /srv/wheels\n");
    await machine.sh("useradd --create-home --home-dir /srv/home trial");
    await machine.write("/srv/salt/app/requirements.txt", "-r base.txt\n");
    await machine.write("/srv/salt/app/base.txt", "\uFEFFcat==1.0\r\n");
  });
  afterAll(() => machine?.stop());

  test("an environment is made for a user, and gets its packages in the same run", async () => {
    const sls = `
/srv/home/env: {virtualenv.managed: [venv_bin: venv, python: /usr/bin/python3, user: trial, requirements: salt://app/requirements.txt]}
several: {pip.installed: [pkgs: ['ant >= 1, < 2', big-bee], bin_env: /srv/home/env, user: trial]}`;
    const [made, several] = await machine.converges(sls, WITNESS);
    expect(made.changes).toEqual({ new: expect.stringMatching(/^Python 3/), packages: { new: ["cat==1.0"], old: "" } });
    expect(several.changes).toEqual({ "ant==1.0": "Installed", "big-bee==1.0": "Installed" });
    expect(await machine.sh("find /srv/home/env ! -user trial")).toBe("");
  });

  test("packages are upgraded and removed, and a dry run asks pip", async () => {
    const sls = `
ant: {pip.installed: [upgrade: True, bin_env: /srv/home/env/bin/pip]}
Big.Bee: {pip.removed: [bin_env: /srv/home/env]}`;
    const changes = [{ "ant==2.0": "Installed" }, { "Big.Bee": "Removed" }];
    expect(await machine.apply(sls, "test=True")).toMatchObject(changes.map((one) => ({ result: null, changes: one })));
    expect(await machine.apply(sls)).toMatchObject(changes.map((one) => ({ result: true, changes: one })));
    expect(await machine.apply(sls, "test=True")).toMatchObject([{ result: true }, { result: true }]);
  });

  test("what cannot be done says why", async () => {
    const results = await machine.apply(`
nothing: {pip.installed: [bin_env: /srv/home/env]}
ant=1.0: pip.installed
elsewhere: {pip.installed: [bin_env: /srv/wheels]}
old: {pip.installed: [mirrors: x]}
/srv/wheels: {virtualenv.managed: [clear: True]}
all: {pip.uptodate: [bin_env: /srv/home/env]}`);
    expect(results.map(({ result, comment }) => result || comment)).toEqual([
      expect.stringContaining("No matching distribution found for nothing"),
      expect.stringContaining("Write '=='"),
      expect.stringContaining("neither a virtual environment nor a program"),
      expect.stringContaining("'mirrors' is not supported"),
      expect.stringContaining("is not cleared"),
      true,
    ]);
  });
});
