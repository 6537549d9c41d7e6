import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

// A signed repository of packages that hold one file each, served on the machine's own loopback with its key.
const SETUP = `
rm -rf /etc/apt/{sources.list,sources.list.d/*,apt.conf,apt.conf.d/*,preferences.d/*,trusted.gpg,trusted.gpg.d/*} /var/lib/apt/lists/*
: >/var/lib/dpkg/status; rm -f /var/lib/apt/extended_states /var/lib/dpkg/triggers/File
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/quick
mkdir -p /srv/repo/pks; cd /srv/repo
deb() {
  local root=/tmp/$1-\${2#*:}; mkdir -p $root/DEBIAN $root/etc
  printf 'Package: %s\\nVersion: %s\\nArchitecture: all\\nMaintainer: T <t@example.org>\\nDescription: Trial\\n%b' "$1" "$2" "$3" >$root/DEBIAN/control
  echo "$2" >$root/etc/$1.conf; echo /etc/$1.conf >$root/DEBIAN/conffiles
  [ -z "$4" ] || { printf '#!/bin/sh\\n%s\\n' "$4" >$root/DEBIAN/postinst; chmod 755 $root/DEBIAN/postinst; }
  dpkg-deb -Znone --build $root $1_\${2#*:}.deb
}
deb ant 1.0-1; deb ant 1.5-1; deb ant 2.0-1; deb bee 2:1.0-1; deb bee 2:1.1-1; deb lib 1; deb extra 1
deb cat 1 'Depends: lib\\nRecommends: extra\\n'; deb dog 1 'Provides: pet\\n'; deb eel 1; deb fox 1; deb gnu 1; deb hen 1
deb bad 1 '' 'echo it broke >&2; exit 1'
dpkg-scanpackages --multiversion . >Packages
printf 'Date: Thu, 01 Jan 2015 00:00:00 UTC\\nSHA256:\\n %s %s Packages\\n' $(sha256sum <Packages | cut -d' ' -f1) $(stat -c%s Packages) >Release
export GNUPGHOME=$(mktemp -d)
gpg -q --batch --passphrase '' --quick-generate-key trial@example.org ed25519 sign never
gpg -q --clearsign -o InRelease Release; gpg --armor --export >key.asc; cp key.asc pks/lookup
gpg --with-colons --list-keys | awk -F: '$1 == "fpr" { print $10 }' >/tmp/fingerprint
deb own 3; mv own_3.deb /srv/salt/own
node -e 'http.createServer((q, a) => fs.readFile("/srv/repo" + q.url.split("?")[0], (e, b) => a.writeHead(e ? 404 : 200).end(b)))
  .listen(80, "127.0.0.1", () => fs.writeFileSync("/tmp/serving", ""))' >/dev/null 2>&1 &
until [ -e /tmp/serving ]; do sleep 0.05; done`;

const PACKAGES = "dpkg-query -W -f '${Package} ${Version} ${Status}\\n'";
const SOURCES = "cd /etc/apt; grep -r '' sources.list*; ls keyrings trusted.gpg.d";
const LINE = "deb [signed-by=/etc/apt/keyrings/trial.gpg] http://127.0.0.1/ ./";

describe.runIf(needsNamespaces() && needsProgram("apt-get", "dpkg-scanpackages", "gpg"))("apt", () => {
  let machine: Machine;
  const changesOf = (results) => results.map(({ changes }) => changes);
  const transactions = async () => Number(await machine.sh("grep -c ^Commandline /var/log/apt/history.log"));

  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh(SETUP);
  });
  afterAll(() => machine?.stop());

  test("a repository is added with its key, and packages come from it in the same run", async () => {
    const results = await machine.converges(
      `
repo:
  pkgrepo.managed:
    - name: ${LINE}
    - file: /etc/apt/sources.list.d/trial.list
    - key_url: http://127.0.0.1/key.asc
    - aptkey: False
several:
  pkg.installed:
    - pkgs: [{ant: '>=1.0, <2'}, {bee: 1.0*}, cat]
    - install_recommends: False
pet: pkg.installed
file:
  pkg.installed:
    - sources: [{own: salt://own}]
`,
      `${PACKAGES}; ${SOURCES}`,
    );
    const added = (version: string) => ({ old: "", new: version });
    expect(changesOf(results)).toEqual([
      { repo: LINE },
      { ant: added("1.5-1"), bee: added("2:1.0-1"), cat: added("1"), lib: added("1") },
      { dog: added("1") },
      { own: added("3") },
    ]);
  });

  test("functions tell what is there and what could be", async () => {
    const asked = {
      version: "version('ant', 'nothing')",
      glob: "version('b*')",
      latest: "latest_version('ant', 'cat', 'eel', refresh=False)",
      upgrades: "list_upgrades(refresh=False)",
      available: "upgrade_available('bee', refresh=False)",
      versions: "list_repo_pkgs('ant')",
      owner: "owner('/etc/ant.conf', '/nothing')",
      files: "file_list('ant')",
      info: "info_installed('ant', attr='version,packager')",
      repo: `get_repo('${LINE}')`,
      order: "version_cmp('1.0~rc1', '1.0')",
    };
    const template = Object.entries(asked).map(([key, call]) => `${key}: {{ salt.pkg.${call} | json }}`);
    await machine.write("/tmp/asked.sls", template.join("\n"));
    expect(await machine.call("slsutil.renderer", "/tmp/asked.sls")).toMatchObject({
      version: { ant: "1.5-1", nothing: "" },
      glob: { bee: "2:1.0-1" },
      latest: { ant: "2.0-1", cat: "", eel: "1" },
      upgrades: { ant: "2.0-1", bee: "2:1.1-1" },
      available: true,
      versions: { ant: ["2.0-1", "1.5-1", "1.0-1"] },
      owner: { "/etc/ant.conf": "ant", "/nothing": "" },
      files: { errors: [], files: ["/.", "/etc", "/etc/ant.conf"] },
      info: { ant: { version: "1.5-1", packager: "T <t@example.org>" } },
      repo: { signedby: "/etc/apt/keyrings/trial.gpg", dist: "./", disabled: false, line: LINE },
      order: -1,
    });
  });

  test("names and aggregate make one transaction, and each state reports its own package", async () => {
    const before = await transactions();
    const named = await machine.apply("two:\n  pkg.installed:\n    - names: [eel, fox]\n    - refresh: False");
    expect(changesOf(named)).toEqual([{ eel: { old: "", new: "1" } }, { fox: { old: "", new: "1" } }]);
    const joined = await machine.apply("eel:\n  pkg.purged:\n    - aggregate: True\nfox: pkg.purged");
    expect(changesOf(joined)).toEqual(
      ["eel", "fox"].map((name) => ({ removed: {}, installed: { [name]: { old: "1", new: "" } } })),
    );
    expect(await transactions()).toBe(before + 2);
  });

  test("a held package moves only when the state says so, and stays held", async () => {
    const [held] = await machine.converges("ant:\n  pkg.installed:\n    - version: 1.0-1\n    - hold: True", PACKAGES);
    expect(held.changes).toEqual({ ant: { old: "1.5-1\ninstall", new: "1.0-1\nhold" } });
    const [refused, others, moved, , released] = await machine.apply(`
refused: {pkg.latest: [name: ant]}
others: pkg.uptodate
moved: {pkg.latest: [name: ant, update_holds: True]}
still: {cmd.run: [name: apt-mark showhold | grep -x ant]}
released: {pkg.unheld: [name: ant]}`);
    expect(refused).toMatchObject({ result: false, comment: expect.stringContaining("update_holds") });
    expect(others.changes).toEqual({ bee: { old: "2:1.0-1", new: "2:1.1-1" } });
    expect(moved.changes).toEqual({ ant: { old: "1.0-1", new: "2.0-1" } });
    expect(released.changes.ant.changes).toEqual({ old: "hold", new: "install" });
  });

  test("packages are removed, purged and downloaded", async () => {
    const results = await machine.converges("cat: pkg.removed\nhen: pkg.downloaded", PACKAGES);
    expect(changesOf(results)).toEqual([{ cat: { old: "1", new: "" } }, { hen: { old: "", new: "1" } }]);
    const [purged] = await machine.apply("cat: pkg.purged");
    expect(purged.changes).toEqual({ installed: {}, removed: { cat: { old: "1", new: "" } } });
    expect(await machine.call("pkg.autoremove")).toEqual({ lib: { old: "1", new: "" } });
  });

  test("a failure says why, and spoils no other state", async () => {
    const results = await machine.apply(`
mixed: {pkg.installed: [names: [gnu, nothing]]}
version: {pkg.installed: [name: ant, version: '9']}
option: {pkg.installed: [name: --purge]}
misnamed: {pkg.installed: [sources: [other: salt://own]]}
again: {pkg.installed: [name: gnu, reinstall: True]}
broken: {pkg.installed: [name: bad]}
cleared: {pkg.purged: [name: bad]}
outside: {cmd.run: [name: dpkg --purge gnu]}
noticed: {pkg.installed: [name: gnu]}`);
    expect(results.map(({ result, comment }) => result || comment)).toEqual([
      true,
      expect.stringContaining("Unable to locate package nothing"),
      expect.stringContaining("The repositories have: 1.0-1,1.5-1,2.0-1"),
      expect.stringContaining("not a package name"),
      expect.stringContaining("holds the package 'own'"),
      true,
      expect.stringContaining("it broke"),
      true,
      true,
      true,
    ]);
    expect(results[5].changes).toEqual({ gnu: { old: "1", new: "1" } });
    expect(results[9].changes).toEqual({ gnu: { old: "", new: "1" } });
  });

  test("functions change packages, holds and repositories", async () => {
    const line = "deb-src http://127.0.0.1/g one main";
    const calls = [
      "install('eel,fox')",
      "hold('eel')",
      "get_selections(state='hold')",
      "unhold(pkgs=['eel'])",
      "remove(pkgs=['eel', 'fox'])",
      "install('ant', version='1.5*')",
      "upgrade()",
      `mod_repo('${line}', comments='Why', refresh=False)`,
      "list_repos()",
      `del_repo('${line}')`,
      "add_repo_key('/srv/repo/key.asc', aptkey=False, keydir='/tmp/keys')",
      `del_repo_key(keyid='${await machine.sh("cat /tmp/fingerprint")}', aptkey=False, keydir='/tmp/keys')`,
    ];
    await machine.write("/tmp/calls.sls", `all:${calls.map((call) => `\n- {{ salt.pkg.${call} | json }}`).join("")}`);
    expect((await machine.call("slsutil.renderer", "/tmp/calls.sls")).all).toMatchObject([
      { eel: { old: "", new: "1" }, fox: { old: "", new: "1" } },
      { eel: { result: true, changes: { old: "install", new: "hold" } } },
      { hold: ["eel"] },
      { eel: { changes: { old: "hold", new: "install" } } },
      { eel: { old: "1", new: "" }, fox: { old: "1", new: "" } },
      { ant: { old: "2.0-1", new: "1.5-1" } },
      { ant: { old: "1.5-1", new: "2.0-1" } },
      { [line]: { file: "/etc/apt/sources.list", line: `${line} # Why` } },
      { "http://127.0.0.1/g": [{ type: "deb-src", comps: ["main"] }] },
      expect.stringContaining("was removed"),
      true,
      expect.stringMatching(/^[\dA-F]{40}$/),
    ]);
  });

  test("sources are edited where they stand, with keys from a key server or a text", async () => {
    const id = await machine.sh("cat /tmp/fingerprint");
    await machine.write(
      "/etc/apt/sources.list",
      "\uFEFF# Mine\r\ndeb http://127.0.0.1/a old main # kept\r\ndeb http://127.0.0.1/b one main extra \r\ndeb http://127.0.0.1/c one main",
    );
    await machine.write("/etc/apt/sources.list.d/clean.list", "deb http://127.0.0.1/stale one main\n");
    await machine.write("/etc/salt/grains", "os: Ubuntu\noscodename: noble\n");
    await machine.converges(
      `
deb http://127.0.0.1/a old main: {pkgrepo.managed: [dist: new, architectures: 'amd64,i386', refresh: False]}
deb http://127.0.0.1/b/ one extra: pkgrepo.absent
deb http://127.0.0.1/c one main: {pkgrepo.managed: [disabled: True, refresh: False]}
deb [signed-by=/etc/apt/keyrings/d.asc] http://127.0.0.1/d one main:
  pkgrepo.managed:
    - file: /etc/apt/sources.list.d/clean.list
    - clean_file: True
    - key_text: {{ salt.cp.get_file_str('/srv/repo/key.asc') | json }}
    - refresh: False
archive: {pkgrepo.managed: [ppa: some/tools, keyid: '${id.slice(-16)}', keyserver: 'hkp://127.0.0.1:80', refresh: False]}
'${LINE}': pkgrepo.absent`,
      SOURCES,
    );
    expect(await machine.sh("cd /etc/apt; echo .; cat sources.list sources.list.d/*; ls trusted.gpg.d")).toBe(
      [
        ".\n\uFEFF# Mine\r",
        "deb [arch=amd64,i386] http://127.0.0.1/a new main # kept\r",
        "deb http://127.0.0.1/b one main\r",
        "# deb http://127.0.0.1/c one main\r",
        "deb [signed-by=/etc/apt/keyrings/d.asc] http://127.0.0.1/d one main",
        "deb https://ppa.launchpadcontent.net/some/tools/ubuntu noble main",
        `${id}.gpg`,
      ].join("\n"),
    );
    expect(await machine.sh("GNUPGHOME=$(mktemp -d) gpg --with-colons --show-keys /etc/apt/keyrings/d.asc")).toContain(
      id,
    );

    const results = await machine.apply(`
archive: {pkgrepo.absent: [ppa: some/tools, keyid: '${id}']}
deb http://127.0.0.1/e one: pkgrepo.managed
deb http://127.0.0.1/e one main: {pkgrepo.managed: [key_url: /etc/hosts]}
deb http://127.0.0.1/f one main: {pkgrepo.managed: [keyid: ABCDEF01, keyserver: 'hkp://127.0.0.1:80']}`);
    expect(results.map(({ result, changes, comment }) => (result ? changes : comment))).toEqual([
      { repo: "ppa:some/tools", keyid: id },
      expect.stringContaining("needs components"),
      expect.stringContaining("holds no OpenPGP public key"),
      expect.stringContaining("no key with the id ABCDEF01"),
    ]);
    expect(await machine.sh(SOURCES)).not.toMatch(new RegExp(`/e |/f |ppa|${id}`));
  });
});
