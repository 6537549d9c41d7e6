import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";
import { until } from "../../../test/support/scratch.ts";

/** The real programs are taken out of the throw-away machine first, so that no search can find them. */
const DISARM = `for name in shutdown poweroff halt reboot systemctl; do
  rm -f {,/usr,/usr/local}/{bin,sbin}/$name; if command -v $name; then exit 1; fi
done`;

/** It ends the minion as abruptly as a reboot could. */
const SHUTDOWN = `#!/bin/sh
kill -9 $(cat /run/minion.pid) $PPID
echo "$*" >/run/shutdown.new; mv /run/shutdown.new /run/shutdown
`;

const FLEET = `mkdir -p /srv/fleet; cd /srv/fleet
printf 'interface: 127.0.0.1\\nauto_accept: True\\n' >master
printf 'id: node\\nmaster: 127.0.0.1\\nacceptance_wait_time: 1\\n' >minion
salt-master -c $PWD >master.log 2>&1 </dev/null &
salt-minion -c $PWD >minion.log 2>&1 </dev/null &
echo $! >/run/minion.pid`;

describe.runIf(needsNamespaces() && needsProgram("localedef"))("the machine's settings", () => {
  let machine: Machine;
  beforeAll(async () => {
    machine = await startMachine();
    await machine.sh(DISARM);
  });
  afterAll(() => machine.stop());

  test("the time zone and the locale are set", async () => {
    await machine.write("/etc/adjtime", "0.5 1 0.0\n1\nLOCAL\n");
    const applied = await machine.converges(
      "Asia/Kathmandu: timezone.system\nbr_FR@euro: locale.present\nlang: {locale.system: [name: br_FR@euro]}",
      "readlink /etc/localtime; cat /etc/adjtime /etc/default/locale; locale -a",
    );
    expect(applied.map(({ changes }) => changes)).toEqual([
      { timezone: "Asia/Kathmandu", utc: true },
      { locale: "br_FR@euro" },
      { locale: "br_FR@euro" },
    ]);
    expect(await machine.call("timezone.get_offset")).toBe("+0545");
    expect(await machine.sh("cat /etc/adjtime; grep ^br_FR /etc/locale.gen")).toBe(
      "0.5 1 0.0\n1\nUTC\nbr_FR@euro ISO-8859-15",
    );
    const wrong = await machine.apply("Asia/Nowhere: timezone.system\nxx_XX.UTF-8: locale.present");
    expect(wrong.map(({ result }) => result)).toEqual([false, false]);
  });

  test("a missing power command is reported at once", async () => {
    expect(await machine.run("salt-call system.poweroff 2>&1")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("not installed"),
    });
  });

  test("the master has the answer before the machine goes down", async () => {
    await machine.write("/usr/local/sbin/shutdown", SHUTDOWN, "755");
    await machine.sh(FLEET);
    const salt = (words: string) => machine.run(`salt -c /srv/fleet --out=json node ${words}`);
    await until("the minion", async () => (await salt("test.ping -t 3")).stdout.includes("true"));
    expect(await salt("system.reboot at_time=5 -t 90")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("shutdown -r +5"),
    });
    expect(await until("the reboot", async () => (await machine.run("cat /run/shutdown")).stdout)).toBe("-r +5\n");
  });
});
