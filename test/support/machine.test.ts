import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startMachine } from "./machine.ts";
import { needsNamespaces } from "./needs.ts";

test.runIf(needsNamespaces())("nothing done in a throw-away machine reaches this one", async () => {
  const machine = await startMachine();
  onTestFinished(machine.stop);
  await machine.write("/etc/saltern-probe", "inside");
  expect(await machine.sh("cat /etc/saltern-probe; echo; hostname; node -p 1+1")).toBe("inside\nmachine\n2");
  expect(fs.existsSync("/etc/saltern-probe")).toBe(false);
  expect(await machine.sh("ip route show table main")).toBe("");
  expect(
    await machine.sh("test -w /proc/sys/net/ipv4/ip_forward; test -w /proc/sys/vm/swappiness || echo closed"),
  ).toBe("closed");
});
