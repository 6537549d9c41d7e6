import { expect, test } from "vitest";
import { startMachineFleet } from "../support/machine-fleet.ts";
import { needsNamespaces } from "../support/needs.ts";
import { until } from "../support/scratch.ts";

const REBOOT = `
reboot:
  salt.function: [name: system.reboot, tgt: web1]
back:
  salt.wait_for_reboot: [tgt: web1, require: [reboot]]
started:
  salt.wait_for_event: [name: salt/minion/*/start, id_list: [web1]]
`;

test.runIf(needsNamespaces())("a minion answers before it reboots, and only a new boot id ends the wait", async () => {
  const fleet = await startMachineFleet(["web1"]);
  // In this machine's overlay the stand-in is first on PATH, and no other is left.
  await fleet.sh("for name in shutdown reboot systemctl; do rm -f $(type -ap $name); done");
  const standIn = '#!/bin/sh\nkill -9 "$(cat /tmp/web1.pid)"\necho "$@" >>/tmp/shutdowns\n';
  await fleet.write("/usr/local/sbin/shutdown", standIn, "755");
  await fleet.write("/srv/salt/reboot.sls", REBOOT);
  const id = await fleet.sh("master orch reboot --detach");
  const steps = async () =>
    JSON.parse(await fleet.sh(`master runs show ${id} --out=json`)).steps.map((step) => `${step.id} ${step.status}`);
  await until("the shutdown", async () => (await fleet.run("test -s /tmp/shutdowns")).status === 0);
  await until("the wait", async () => (await steps()).length > 1);

  await fleet.start("web1");
  await fleet.answering("web1");
  expect(await steps()).toEqual(["reboot changed", "back running"]);

  await fleet.sh(
    "for pid in $(cat /tmp/{web1,master}.pid); do kill -9 $pid; while grep -qs . /proc/$pid/cmdline; do sleep 0.05; done; done",
  );
  await fleet.sh("echo another-boot >/tmp/boot_id; mount --bind /tmp/boot_id /proc/sys/kernel/random/boot_id");
  await fleet.start("master");
  await fleet.start("web1");
  await fleet.answering("web1");
  await fleet.sh(`master runs attach ${id}`);
  expect(await fleet.sh("cat /tmp/shutdowns")).toBe("-r now");
});
