import { expect, onTestFinished, test } from "vitest";
import { startMachine } from "../../../test/support/machine.ts";
import { needsNamespaces, needsProgram } from "../../../test/support/needs.ts";

test.runIf(needsNamespaces() && needsProgram("debconf-communicate"))("debconf keeps the answers", async () => {
  const machine = await startMachine();
  onTestFinished(machine.stop);
  await machine.write(
    "/srv/salt/answers",
    "\uFEFF# Mine\r\ntrial trial/host string {{ host }} \\\r\n  too \r\ntrial trial/none string",
  );
  await machine.write("/srv/salt/short", "\ntrial trial/host\n");
  const ask = "printf 'get trial/%s\\n' on secret host | debconf-communicate";
  const results = await machine.converges(
    `
trial:
  debconf.set:
    - data:
        trial/on: {type: boolean, value: 'false'}
        trial/secret: {type: password, value: two words}
file: {debconf.set_file: [source: salt://answers, template: jinja, context: {host: né}]}`,
    ask,
  );
  expect(results[0].changes).toEqual({ "trial/on": "false", "trial/secret": "(password hidden)" });
  expect(await machine.sh(ask)).toBe("0 false\n0 two words\n0 né too");
  expect(await machine.call("debconf.show", "trial")).toContainEqual(["trial/secret", "password", "********"]);

  const refused = await machine.apply(`
short: {debconf.set_file: [source: salt://short]}
trial: {debconf.set: [data: {trial/x: {type: strnig, value: 1}}]}`);
  expect(refused).toMatchObject([
    { result: false, comment: expect.stringContaining("salt://short, line 2") },
    { result: false, comment: expect.stringContaining("strnig") },
  ]);
});
