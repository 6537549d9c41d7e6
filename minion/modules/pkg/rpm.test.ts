import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

// Debian's rpm keeps its database in the home folder, where zypper does not look; and zypper cannot read an empty one.
const SETUP = `
mkdir -p /etc/rpm /srv/repo; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros.trial; cd /srv/repo
rm -rf /etc/yum.repos.d /etc/zypp/repos.d; rpm --initdb
printf '[main]\\nplugins=0\\n' >/etc/dnf/dnf.conf
printf 'Name: trial\\nVersion: 1\\nRelease: 1\\nSummary: T\\nLicense: MIT\\nBuildArch: noarch\\n%%description\\nT\\n' >/tmp/head
part() { printf '%%package -n %s\\nVersion: %s\\nSummary: T\\n%b%%description -n %s\\nT\\n%%files -n %s\\n/opt/%s\\n' $1 $2 "$3" $1 $1 $1; }
build() {
  { cat /tmp/head -; echo '%install'; echo 'mkdir -p %buildroot/opt; cd %buildroot/opt; touch ant base bee cat dog own'; } >/tmp/trial.spec
  rpmbuild --quiet -bb -D '_rpmdir /srv/repo' -D '_topdir /tmp/build' -D '__os_install_post %nil' -D '__check_files %nil' /tmp/trial.spec
}
{ part ant 1.0; part bee 1.0 'Epoch: 2\\n'; part cat 1; part dog 1 'Provides: pet\\n'; part own 3; part base 1; } | build
{ part ant 2.0; part bee 1.1 'Epoch: 2\\n'; } | build
mv noarch/own-3-1.noarch.rpm /srv/salt/own.rpm; rpm -i noarch/base-1-1.noarch.rpm
echo '<comps><group><id>farm</id><name>Farm</name><packagelist><packagereq type="mandatory">cat</packagereq></packagelist></group></comps>' >/tmp/comps.xml
createrepo_c --quiet --no-database --groupfile /tmp/comps.xml .`;

const WITNESS = "rpm -qa | sort; cat /etc/yum.repos.d/* /etc/zypp/repos.d/* /etc/zypp/locks";

describe.runIf(needsNamespaces() && needsProgram("rpmbuild", "createrepo_c", "dnf", "zypper"))("rpm", () => {
  let machine: Machine;

  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh(SETUP);
  });
  afterAll(() => machine?.stop());

  test.each(["RedHat", "Suse"])("packages and repositories on %s", async (family) => {
    // Debian's package of dnf's versionlock plug-in cannot be installed beside its zypper.
    const holds = family === "Suse";
    await machine.write("/etc/salt/grains", `os_family: ${family}\n`);
    const first = await machine.converges(
      `
trial: {pkgrepo.managed: [humanname: Trial, baseurl: 'file:///srv/repo', gpgcheck: False]}
several: {pkg.installed: [pkgs: [ant: '1.0', bee: '< 2:1.1', pet]]}
file: {pkg.installed: [sources: [own: salt://own.rpm], skip_verify: True]}
${holds ? "ant: pkg.held" : ""}`,
      WITNESS,
    );
    expect(first.slice(1, 3).map(({ changes }) => changes)).toEqual([
      { ant: { old: "", new: "1.0-1" }, bee: { old: "", new: "2:1.0-1" }, dog: { old: "", new: "1-1" } },
      { own: { old: "", new: "3-1" } },
    ]);
    expect(await machine.call("pkg.owner", "/opt/ant", "/etc")).toEqual({ "/opt/ant": "ant", "/etc": "" });

    await machine.sh("echo altered >/opt/dog");
    const second = await machine.apply(`
others: {pkg.uptodate: [exclude: ant]}
moved: {pkg.latest: [name: ant, hold: False]}
back: {pkg.installed: [name: ant, version: 1.0-1]}
mended: {pkg.installed: [name: dog, pkg_verify: True]}
gone: {pkg.removed: [pkgs: [ant, bee, dog, own]]}
nothing: pkg.installed`);
    expect(second.map(({ result, changes, comment }) => (result ? changes : comment))).toEqual([
      { bee: { old: "2:1.0-1", new: "2:1.1-1" } },
      { ant: holds ? { old: "1.0-1\nhold", new: "2.0-1\n" } : { old: "1.0-1", new: "2.0-1" } },
      { ant: { old: "2.0-1", new: "1.0-1" } },
      { dog: { old: "1-1", new: "1-1" } },
      expect.objectContaining({ own: { old: "3-1", new: "" } }),
      expect.stringContaining("nothing"),
    ]);
  });

  test("a group is installed", async () => {
    await machine.write("/etc/salt/grains", "os_family: RedHat\n");
    const [group] = await machine.apply("Farm: pkg.group_installed");
    expect(group).toMatchObject({ result: true, changes: { cat: { old: "", new: "1-1" } } });
    expect(await machine.call("pkg.info_installed", "cat")).toMatchObject({ cat: { version: "1", license: "MIT" } });
    expect(await machine.call("pkg.file_list", "cat")).toEqual({ errors: [], files: ["/opt/cat"] });
  });

  test("dnf's holds are read from its list, and need its plug-in", async () => {
    await machine.write("/etc/salt/grains", "os_family: RedHat\n");
    await machine.write("/etc/dnf/plugins/versionlock.list", "# Added\nsome-tool-0:1.0-1.el9.*\n!other-0:1-1.*\n");
    expect(await machine.apply("some-tool: pkg.held\nother: pkg.held")).toMatchObject([
      { result: true, changes: {} },
      { result: false, comment: expect.stringContaining("versionlock plug-in") },
    ]);
  });

  test("a .repo file keeps the lines that a change does not touch", async () => {
    const file = "/etc/yum.repos.d/two.repo";
    await machine.write("/etc/salt/grains", "os_family: RedHat\n");
    await machine.write(
      file,
      "# Mine\n[one]\nname = One\nmirrorlist=file:///m\ngpgcheck=yes\n# Why\n\n[two]\nbaseurl=file:///2",
    );
    const [one] = await machine.converges(
      "one: {pkgrepo.managed: [baseurl: ['file:///a', 'file:///b'], gpgcheck: 1, enabled: False, password: secret]}\ntwo: pkgrepo.absent",
      WITNESS,
    );
    expect(Object.keys(one.changes).sort()).toEqual(["baseurl", "enabled", "mirrorlist", "password"]);
    expect(JSON.stringify(one)).not.toContain("secret");
    expect(await machine.sh(`cat ${file}`)).toBe(
      "# Mine\n[one]\nname = One\ngpgcheck=yes\nbaseurl=file:///a\n file:///b\npassword=secret\nenabled=0\n# Why",
    );
  });
});
