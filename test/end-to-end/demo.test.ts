import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { Site } from "../support/site.ts";

function site() {
  const made = new Site();
  made.env.TMPDIR = made.path("out");
  onTestFinished(() => made.close());
  return made;
}

async function expectNothingLeft(made) {
  await until("the demo's processes to end", () => made.processes().length === 0);
  expect(fs.readdirSync(made.path("out"))).toEqual([]);
}

test.runIf(needsProgram("haproxy"))(
  "the demo upgrades, halts at a broken version, and can be kept and stopped",
  async () => {
    const made = site();
    const said = await made.ok("master demo --keep 2>&1");
    expect(said.match(/Requests: +[1-9]\d* sent, 0 lost/g), said).toHaveLength(2);
    expect(said).toMatch(
      /Exit status: 0.*web1: rolled back.*Exit status: 1.*web1 on 2\.0, web2 on 2\.0, web3 on 2\.0/s,
    );
    expect(await (await fetch(/curl (\S+)/.exec(said)[1])).text()).toBe("2.0\n");
    const [dashboard] = /^http:\/\/127\.0\.0\.1:\d+\/ui\/(?=#\/sign-in\/\S+$)/m.exec(said);
    expect(await (await fetch(dashboard)).text()).toContain("<title>Saltern</title>");
    await made.ok(/master demo --stop .*/.exec(said)[0]);
    await expectNothingLeft(made);
  },
);

test.runIf(needsProgram("haproxy"))("a demo that is interrupted leaves nothing behind", async () => {
  const made = site();
  const demo = made.begin("master demo");
  await until("the shop", () => demo.output().includes("The shop is at"));
  demo.child.kill("SIGINT");
  expect((await demo.finished).status).toBe(130);
  await expectNothingLeft(made);
});
