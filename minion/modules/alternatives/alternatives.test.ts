import { expect, onTestFinished, test } from "vitest";
import { startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

test.runIf(needsNamespaces() && needsProgram("update-alternatives"))("alternatives are kept", async () => {
  const machine = await startMachine();
  onTestFinished(machine.stop);
  await machine.sh("touch /opt/tool /opt/tool2");
  const witness = "update-alternatives --query trial";
  const install = (path: string, priority: number) =>
    `${path}: {alternatives.install: [name: trial, link: /usr/bin/trial, path: ${path}, priority: ${priority}]}\n`;
  const leadsTo = () => machine.call("alternatives.show_current", "trial");

  const set = "trial: {alternatives.set: [path: /opt/tool]}";
  await machine.converges(install("/opt/tool2", 20) + install("/opt/tool", 10) + set, witness);
  expect(await leadsTo()).toBe("/opt/tool");
  await machine.converges(`${install("/opt/tool", 15)}trial: alternatives.auto`, witness);
  expect(await leadsTo()).toBe("/opt/tool2");

  const remove = (path: string) => `${path}: {alternatives.remove: [name: trial, path: ${path}]}\n`;
  const [first] = await machine.converges(remove("/opt/tool2") + remove("/opt/tool"), witness);
  expect(first.changes).toEqual({ path: "/opt/tool" });
  expect(await leadsTo()).toBe(false);
  expect(await machine.apply(set)).toMatchObject([{ result: false, changes: {} }]);
});
