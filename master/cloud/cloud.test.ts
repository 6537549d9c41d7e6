import { expect, test } from "vitest";
import { loadConfig } from "../../shared/config/load.ts";
import { readAs } from "../../shared/functions/args.ts";
import { toPlain } from "../../shared/values/value.ts";
import { testContext } from "../../test/support/context.ts";
import { scratch } from "../../test/support/scratch.ts";
import { drawGraph } from "../check/diagram.ts";
import { lintSubject } from "../check/lint/lint.ts";
import { renderSubject } from "../check/subject.ts";
import { masterStates } from "../worker/states.ts";
import { chooseProvider } from "./accounts.ts";
import { limitedCaller } from "./limiter.ts";
import { CloudError } from "./provider.ts";
import { normaliseRange, ruleList } from "./rules.ts";

test("rules and ranges have one spelling", () => {
  const rules = (written: string) => readAs(ruleList(), written);
  expect(rules("udp:0-65535; icmp; TCP:80, 443;")).toEqual(["icmp", "tcp:443", "tcp:80", "udp:0-65535"]);
  expect(rules("tcp")).toEqual(rules("tcp:0-65535"));
  for (const bad of ["", "tcp:", "tcp:70000", "tcp:9-1", "icmp:1", "http:80"]) expect(rules(bad), bad).toBeUndefined();
  expect(["10.0.0.1/8", "1.2.3.4", "::1/0", "10/8", "1.2.3.4/33"].map(normaliseRange)).toEqual([
    ...["10.0.0.0/8", "1.2.3.4/32", "::/0", undefined, undefined],
  ]);
});

test("a request is repeated while its failure may pass, and no longer", async () => {
  const call = limitedCaller({ requestsPerSecond: 1000, retries: 2, retrySeconds: 0.001 });
  const failing = (...kinds: CloudError["kind"][]) =>
    call(async () => (kinds.length ? Promise.reject(new CloudError("No.", kinds.shift())) : "done"));
  await expect(failing("throttled", "transient")).resolves.toBe("done");
  await expect(failing("throttled", "throttled", "throttled")).rejects.toThrow("No. (tried 3 times)");
  await expect(failing("refused")).rejects.toThrow(/^No\.$/);
});

test("providers come from Salt's files, and are chosen by name or driver", () => {
  const directory = scratch({
    master: "id: boss",
    "cloud.providers": "\uFEFFone:\r\n  driver: local\r\n  owner: me\r\n",
    "cloud.providers.d/more.conf": "two:\n  - extends: one:local\n    dns_zone: two.test\nfar: {driver: gce}",
  });
  const choose = (choice: object) => chooseProvider(loadConfig("master", { directory }), choice);
  expect(toPlain(choose({ provider: "two" }).settings)).toEqual({ driver: "local", owner: "me", dns_zone: "two.test" });
  expect([choose({ driver: "gce" }).name, choose({ driver: "ec2" }).name]).toEqual(["far", "ec2"]);
  expect(() => choose({ provider: "local" })).toThrow("There are: one, two.");
  expect(() => choose({ provider: "onee" })).toThrow("Did you mean 'one'?");
  expect(() => choose({ provider: "one", driver: "gce" })).toThrow("has the driver 'local'");
});

test("lint and graph know references, and need no provider", async () => {
  const main = `
wall:
  gce_firewall.present: [rules: "tcp:22", source_range: <web-01.gce_instance.ip>/32]
machine:
  gce_instance.present: [name: web-01, disk_image: ubuntu-1404]
record:
  aws_route53.present: [value: <web-01.gce_instance.address>]
path:
  cloud_disk.present: [name: ../etc]
`;
  const base = testContext({ files: { "main.sls": main } });
  const context = { ...base, states: masterStates, config: { ...base.config, role: "master" } };
  const subject = await renderSubject(context, { mods: ["main"] });
  expect((await lintSubject(subject)).map(({ message }) => message)).toEqual([
    expect.stringContaining("The outputs are: id, name, ip, private_ip."),
    expect.stringContaining("'name' must be a name of letters"),
  ]);
  expect(drawGraph(subject, "text")).toMatch(/2\. wall .*\n +reference: machine \(1\)/);
});
