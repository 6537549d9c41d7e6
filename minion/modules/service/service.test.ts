import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Machine, startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";
import { until } from "../../../test/support/scratch.ts";

/** Its status is a file, and it notes every other thing that it is asked. */
const script = (name: string, start = `touch /run/${name}.up`) => `#!/bin/sh
### BEGIN INIT INFO
# Provides: ${name}
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
[ "$1" = status ] && exec test -e /run/${name}.up
echo "${name} $1" >>/run/asked
case $1 in start) ${start} ;; stop) rm -f /run/${name}.up ;; esac
`;

/** A running systemd as systemctl(1) describes it. What concerns only files goes to the real program. */
const SYSTEMCTL = `#!/bin/bash
unit=\${@: -1}; file=/etc/systemd/system/$unit
case " $* " in
*" show "*)
  [ -e $file ] && echo LoadState=loaded || echo LoadState=not-found
  [ -e /run/$unit.up ] && echo ActiveState=active || echo ActiveState=inactive
  [ -e /run/stale ] && echo NeedDaemonReload=yes || echo NeedDaemonReload=no
  echo 'After=basic.target network.target'; echo 'ExecStart={ path=/bin/true ; argv[]=/bin/true a=b ; pid=0 }' ;;
*" list-units "*) echo 'app.service loaded active running The app'; echo 'once.service loaded active exited Once' ;;
*" daemon-reload "*) echo "$*" >>/run/asked; rm -f /run/stale ;;
*" start "* | *" restart "*) echo "$*" >>/run/asked; touch /run/$unit.up ;;
*" stop "*) echo "$*" >>/run/asked; rm /run/$unit.up ;;
*) SYSTEMD_OFFLINE=1 exec /usr/bin/systemctl "$@" ;;
esac
`;

/** OpenRC as rc-service(8) and rc-update(8) describe it. */
const RC_SERVICE = `#!/bin/sh
[ "$2" = status ] && [ -e /run/$1.crashed ] && { echo ' * status: crashed' >&2; exit 32; }
rm -f /run/$1.crashed; exec /etc/init.d/$1 $2
`;
const RC_UPDATE = `#!/bin/sh
if [ $1 = add ]; then ln -s /etc/init.d/$2 /etc/runlevels/$3/; else rm /etc/runlevels/$3/$2; fi
`;

const UNIT = "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n";
const WITNESS = "cat /run/asked; ls /run/*.up /etc/rc2.d /etc/systemd/system/{,*.wants} /etc/runlevels/default";

describe.runIf(needsNamespaces() && needsProgram("update-rc.d", "systemctl"))("services", () => {
  let machine: Machine;
  beforeAll(async () => {
    machine = await startMachine();
    for (const name of ["web", "db", "queue"]) await machine.write(`/etc/init.d/${name}`, script(name), "755");
  });
  afterAll(() => machine.stop());

  const asked = async () => (await machine.sh("touch /run/asked; cat /run/asked; rm /run/asked")).split("\n");
  const provide = (name: string) => machine.write("/etc/salt/minion.d/providers.conf", `providers: {service: ${name}}`);
  const watching = (name: string, more: string) => `${name}: {service.running: [{watch: [{test: edit}]}, ${more}]}\n`;
  const EDIT = "edit: test.succeed_with_changes\n";

  test("stable_for waits out restarts, and fails a service that keeps getting a new process", async () => {
    // Each look at `flap` finds a new process, and so do the first six at `settle`.
    const restarting = (name, times) =>
      script(name).replace(
        '[ "$1" = status ]',
        `n=$(cat /run/${name}.pid 2>/dev/null || echo 0); [ $n -ge ${times} ] || echo $((n + 1)) >/run/${name}.pid\n$&`,
      );
    await machine.write("/etc/init.d/flap", restarting("flap", 100000), "755");
    await machine.write("/etc/init.d/settle", restarting("settle", 6), "755");
    const sls =
      "flap: {service.running: [stable_for: 0.1, stable_timeout: 1]}\nsettle: {service.running: [stable_for: 0.1]}";
    expect(await machine.apply(sls)).toMatchObject([
      { result: false, changes: { flap: true }, comment: expect.stringContaining("never stayed up for 0.1 s") },
      { result: true, changes: { settle: true }, comment: expect.stringContaining("stayed up for 0.1 s") },
    ]);
    expect(await machine.sh("cat /run/settle.pid")).toBe("6");
    expect((await machine.apply(sls, "test=True")).map(({ result }) => result)).toEqual([true, true]);
    expect((await machine.apply(sls)).map(({ result, changes }) => [result, changes])).toEqual([
      [false, {}],
      [true, {}],
    ]);
    await machine.sh("rm /etc/init.d/{flap,settle} /run/{flap,settle}.* /run/asked");
  });

  test("init scripts are started, enabled, stopped and disabled", async () => {
    const applied = await machine.converges(
      "web: {service.running: [enable: True]}\ndb: service.running\nqueue: service.enabled",
      WITNESS,
    );
    expect(applied.map(({ changes }) => changes)).toEqual([{ web: true }, { db: true }, { queue: true }]);
    expect(await machine.sh("ls /etc/rc2.d")).toMatch(/^S\d\dweb$/m);
    expect(await machine.call("service.status", "[wq][eu]*")).toEqual({ queue: false, web: true });
    await machine.converges("web: {service.dead: [enable: False]}\nqueue: service.disabled", WITNESS);
    expect(await machine.sh("ls /etc/rc2.d")).toMatch(/^K\d\dweb$/m);
    expect(await asked()).toEqual(["web start", "db start", "web stop"]);
  });

  test("a watch restarts or reloads, even when the service is enabled in the same run", async () => {
    await machine.sh("touch /run/{web,db,queue}.up; rm -f /run/asked");
    await machine.apply(
      EDIT + watching("web", "enable: True") + watching("db", "reload: True") + watching("queue", "full_restart: True"),
    );
    await machine.apply(EDIT + watching("db", "reload: True, force: True"));
    expect(await asked()).toEqual(["web restart", "db reload", "queue stop", "queue start", "db force-reload"]);
  });

  test("a service that is missing or does not stay up fails, but a dry run counts on a missing one", async () => {
    await machine.write("/etc/init.d/frail", script("frail", "true"), "755");
    await machine.write("/etc/init.d/broken", script("broken", "echo bad config; exit 6"), "755");
    await machine.sh("sleep 98888 </dev/null >/dev/null 2>&1 &");
    await until("the process", async () => (await machine.call("service.status", "frail", "^sleep 98+$")) === true);
    const sls = `
ghost: service.running
gone: service.dead
frail: service.running
broken: service.running
seen: {service.running: [name: frail, sig: "^sleep 98+$"]}
"../../bin/sh": service.running`;
    expect((await machine.apply(sls, "test=True")).map(({ result }) => result)).toEqual([
      null,
      true,
      null,
      null,
      true,
      false,
    ]);
    const results = await machine.apply(sls);
    expect(results.map(({ result }) => result)).toEqual([false, true, false, false, true, false]);
    expect(results[2]?.comment).toContain("is not running");
    expect(results[3]?.comment).toContain("bad config");
  });

  test("the real systemctl enables and masks units while systemd is not running", async () => {
    await provide("systemd");
    for (const unit of ["app.service", "noisy.service", "tty@.service"]) {
      await machine.write(`/usr/lib/systemd/system/${unit}`, UNIT);
    }
    const applied = await machine.converges(
      "app: {service.running: [enable: True]}\ntty@one: service.enabled\nnoisy: service.masked",
      WITNESS,
    );
    expect(applied[0]?.warnings).toEqual([expect.stringContaining("is not started")]);
    expect(applied[2]?.changes).toEqual({ masked: { old: false, new: true } });
    expect(await machine.call("service.get_enabled")).toContain("app");
    await machine.converges("app: service.disabled\nnoisy: {service.enabled: [unmask: True]}", WITNESS);
  });

  test("a running systemd reads a changed unit before it is used", async () => {
    await provide("systemd");
    await machine.write("/usr/local/bin/systemctl", SYSTEMCTL, "755");
    await machine.write("/etc/systemd/system/app.service", UNIT);
    await machine.sh("mkdir -p /run/systemd/system; rm -f /run/asked; touch /run/stale");
    await machine.converges("app: {service.running: [enable: True]}", WITNESS);
    expect(await asked()).toEqual(["daemon-reload", "start app.service"]);
    await machine.sh("touch /run/stale");
    const [, restarted] = await machine.apply(EDIT + watching("app", "no_block: True"));
    expect(restarted?.changes).toEqual({ app: true });
    expect(await asked()).toEqual(["daemon-reload", "--no-block restart app.service"]);
    expect(await machine.call("service.get_running")).toEqual(["app"]);
    expect(await machine.call("service.show", "app")).toMatchObject({
      After: ["basic.target", "network.target"],
      ExecStart: { path: "/bin/true", "argv[]": "/bin/true a=b", pid: "0" },
    });
  });

  test("OpenRC forgets a crash before it starts a service", async () => {
    await provide("openrc");
    await machine.write("/usr/local/sbin/rc-service", RC_SERVICE, "755");
    await machine.write("/usr/local/sbin/rc-update", RC_UPDATE, "755");
    await machine.sh("mkdir -p /etc/runlevels/default; rm -f /run/asked /run/web.up; touch /run/web.crashed");
    await machine.converges("web: {service.running: [enable: True]}", WITNESS);
    expect(await machine.call("service.get_enabled")).toEqual(["web"]);
    expect(await machine.call("service.disable", "web")).toBe(true);
    expect(await machine.sh("ls /etc/runlevels/default")).toBe("");
    expect(await asked()).toEqual(["web zap", "web start"]);
  });
});
