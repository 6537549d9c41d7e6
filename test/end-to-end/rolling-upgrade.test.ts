import { describe, expect, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { sharedShop } from "../support/shop.ts";

// The tests share one fleet, and each goes on from the one before.
describe.runIf(needsProgram("haproxy"))("an upgrade made of Salt's own steps", () => {
  const shop = sharedShop(2);
  const { fleet } = shop;
  const drains = async () =>
    (await fleet.ok("salt-run jobs.list_jobs --out=json")).match(/haproxy\.drain_server/g)?.length;

  test("passes a dry run, which drains nothing", async () => {
    await fleet.ok(`master orch upgrade_by_steps --test pillar='{version: "2.0"}'`);
    expect([shop.releases(), await drains()]).toEqual([["1.0", "1.0"], undefined]);
  });

  test("upgrades the nodes in turn, and loses no request", async () => {
    const run = await shop.underLoad(() =>
      fleet.sh(`master orch upgrade_by_steps pillar='{version: "2.0", patience: 60}'`),
    );
    expect(run, run.stdout + run.stderr).toMatchObject({ status: 0, lost: 0 });
    expect(run.answers.get("1.0")).toBeGreaterThan(0);
    expect(run.stdout).toMatch(/drain web0.*deploy web0.*restore web0.*drain web1.*deploy web1.*restore web1/s);
    expect([shop.releases(), await shop.statuses(), await drains()]).toEqual([["2.0", "2.0"], ["UP", "UP"], 2]);
  });

  test("drains nothing the second time", async () => {
    const pids = shop.pids();
    await fleet.ok(`salt-run state.orch upgrade_by_steps pillar='{version: "2.0", patience: 60}'`);
    expect([shop.pids(), await drains()]).toEqual([pids, 2]);
  });

  test("changes nothing for an unknown node, and says where the template stopped", async () => {
    const { status, stdout, stderr } = await fleet.sh(
      `master orch upgrade_by_steps pillar='{version: "9", only: [web0, web7]}'`,
    );
    expect(status).toBe(1);
    expect(stdout + stderr).toMatch(/upgrade_by_steps\.sls, line 8.*web7 is not a web node/);
    expect([shop.releases(), await drains()]).toEqual([["2.0", "2.0"], 2]);
  });

  test("stops at a node that does not come back, and tells Slack", async () => {
    const pillar = `{version: 3-broken, patience: 1, slack_channel: "#ops"}`;
    const run = await shop.underLoad(() => fleet.sh(`master orch upgrade_by_steps pillar='${pillar}'`));
    expect(run, run.stdout + run.stderr).toMatchObject({ status: 1, lost: 0 });
    expect(shop.slack.messages).toEqual([{ channel: "#ops", text: "The upgrade stopped at web0." }]);
    expect([shop.releases(), await shop.statuses()]).toEqual([
      ["3-broken", "2.0"],
      ["MAINT", "UP"],
    ]);
  });
});
