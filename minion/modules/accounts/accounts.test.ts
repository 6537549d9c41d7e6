import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

const WITNESS = "cat /etc/passwd /etc/group /etc/shadow; ls /home /srv";
const HASH = "$6$pepper$0123456789abcdef";

describe.runIf(needsNamespaces() && needsProgram("useradd", "openssl"))("users and groups", () => {
  let machine: Machine;
  beforeAll(async () => {
    machine = await startMachine();
  });
  afterAll(() => machine.stop());

  const entry = async (table: string, name: string) => (await machine.sh(`getent ${table} ${name}`)).split(":");

  test("are added, with a dry run that counts on the groups of the same run", async () => {
    const [crew, ada] = await machine.converges(
      `
crew: {group.present: [gid: 4100]}
ada:
  user.present:
    - uid: 4101
    - usergroup: True
    - groups: [crew]
    - remove_groups: False
    - optional_groups: [users, nosuchgroup]
    - fullname: Ada Lovelacé
    - workphone: 123
    - shell: /bin/bash
    - password: "${HASH}"
    - date: 19000
    - maxdays: 90
    - mindays: 0
    - expire: 30000
robot: {user.present: [system: True, gid: crew, createhome: False, empty_password: True, password_lock: True]}
deck: {group.present: [members: [ada, robot]]}`,
      WITNESS,
    );
    expect(crew?.changes).toEqual({ name: "crew", passwd: "x", gid: 4100, members: [] });
    expect(ada?.changes).toMatchObject({
      uid: 4101,
      groups: ["ada", "crew", "users"],
      password: "XXX-REDACTED-XXX",
      maxdays: 90,
    });
    expect((await entry("passwd", "ada")).slice(4)).toEqual(["Ada Lovelacé,,123", "/home/ada", "/bin/bash"]);
    expect(await entry("shadow", "ada")).toEqual(["ada", HASH, "19000", "0", "90", expect.anything(), "", "30000", ""]);
    expect((await entry("shadow", "robot"))[1]).toBe("!");
    expect(await machine.call("user.info", "robot")).toMatchObject({ gid: 4100, groups: ["crew", "deck"] });
  });

  test("are changed, and a password is in no result and no argument vector", async () => {
    await machine.sh(`useradd -m -G users,staff bob; groupadd -U bob band; groupadd -g 4200 choir
      for tool in openssl chpasswd usermod passwd; do
        printf '#!/bin/sh\\necho "$*" >>/run/argv; exec %s "$@"\\n' "$(command -v $tool)" >/usr/local/sbin/$tool
        chmod +x /usr/local/sbin/$tool
      done`);
    const applied = await machine.converges(
      `
bob:
  user.present:
    - uid: 4201
    - gid: 4200
    - allow_uid_change: True
    - allow_gid_change: True
    - groups: [users, choir]
    - home: /srv/people/bob
    - roomnumber: 7
    - password: open sesame
    - hash_password: True
    - password_lock: True
band: {group.present: [gid: 4202, addusers: [root], delusers: [daemon]]}`,
      WITNESS,
    );
    expect(applied[0]?.changes).toMatchObject({
      uid: 4201,
      gid: 4200,
      groups: ["choir", "users"],
      passwd: "XXX-REDACTED-XXX",
    });
    const hash = (await entry("shadow", "bob"))[1] ?? "";
    const [, , salt = "", digest = ""] = hash.split("$");
    expect(JSON.stringify(applied) + (await machine.sh("cat /run/argv"))).not.toMatch(/sesame/);
    expect(JSON.stringify(applied) + (await machine.sh("cat /run/argv"))).not.toContain(digest);
    expect(hash).toBe(`!${await machine.sh("openssl passwd -6 -salt \"$1\" 'open sesame'", { args: [salt] })}`);
    expect(await machine.sh("stat -c %u:%g /srv/people /srv/people/bob")).toBe("0:0\n4201:4200");
    await machine.converges(
      "bob: {user.present: [password: x, enforce_password: False, password_lock: False]}",
      WITNESS,
    );
    expect((await entry("shadow", "bob"))[1]).toBe(hash.slice(1));
  });

  test("what would do harm is refused, and nothing changes", async () => {
    const before = await machine.sh(WITNESS);
    const results = await machine.apply(`
daemon: {user.present: [uid: 4300]}
eve: {user.present: [groups: [nosuchgroup]]}
mal: {user.present: [password: "x\\nroot:y"]}
tom: {user.present: [fullname: "Tom, Jr"]}
--help: user.present
users: {group.present: [addusers: [root], delusers: [root]]}
twin: {group.present: [gid: 0]}`);
    expect(results.map(({ result, comment }) => result === false && comment)).toEqual(
      ["allow_uid_change", "nosuchgroup", "line break", "comma", "dash", "both", "already exists"].map((word) =>
        expect.stringContaining(word),
      ),
    );
    expect(await machine.sh(WITNESS)).toBe(before);
  });

  test("are removed", async () => {
    await machine.sh("useradd -m -U cy; groupadd club");
    const applied = await machine.converges("cy: {user.absent: [purge: True]}\nclub: group.absent", WITNESS);
    expect(applied.map(({ changes }) => changes)).toEqual([{ cy: "removed", "cy group": "removed" }, { club: "" }]);
    expect(await machine.sh("ls /home")).not.toMatch(/^cy$/m);
  });

  test("the functions work on another system's files", async () => {
    await machine.sh("mkdir -p /srv/image/etc; cp -p /etc/{passwd,group,shadow,gshadow,login.defs} /srv/image/etc");
    const root = "root=/srv/image";
    expect(await machine.call("user.add", "dee", "uid=4400", "createhome=False", root)).toBe(true);
    expect(await machine.call("user.chfullname", "dee", "Dee Dee", root)).toBe(true);
    expect(await machine.call("group.adduser", "users", "dee", root)).toBe(true);
    expect(await machine.call("shadow.set_expire", "dee", "1970-01-11", root)).toBe(true);
    expect(await machine.call("user.info", "dee", root)).toMatchObject({
      uid: 4400,
      fullname: "Dee Dee",
      groups: ["dee", "users"],
    });
    expect(await machine.call("shadow.info", "dee", root)).toMatchObject({ expire: 10, inact: -1 });
    expect(await machine.call("user.info", "dee")).toEqual({});
  });

  test("without the shadow suite, the message says what to install", async () => {
    await machine.sh("rm /usr/sbin/groupadd");
    const [result] = await machine.apply("late: group.present");
    expect(result).toMatchObject({ result: false, comment: expect.stringContaining("BusyBox") });
  });
});
