// Runs in the dashboard: real Chromium, a real master and minions, and a real HAProxy.
import fs from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { goTo, press, sharedBrowser, shows } from "../support/dashboard.ts";
import { needsProgram } from "../support/needs.ts";
import { sharedShop } from "../support/shop.ts";

/** Holds a node in its apply while the file `hold` is there, and fails it while `full` is. */
const GATE = `
migrate:
  cmd.run:
    - name: while test -e hold; do sleep 0.05; done; ! grep -s . full >&2
    - cwd: @ROOT@
    - onchanges: [file: release]
`;

describe.runIf(needsProgram("chromium", "haproxy"))("runs in the dashboard", () => {
  const shop = sharedShop(2);
  const { fleet } = shop;
  const open = sharedBrowser();
  beforeAll(() => fleet.write("salt/app/init.sls", fleet.read("salt/app/init.sls") + GATE));

  const signedIn = async (options) => {
    const page = await open(await fleet.ok("master ui"), options);
    await page.getByRole("heading", { name: "Runs", exact: true }).waitFor();
    return page;
  };
  const remove = (name) => fs.rmSync(fleet.path(name));
  const runIs = (page, status) => shows(page.locator(".page-head").getByRole("status"), status);
  const nodeIs = (page, name, status) => shows(page.getByRole("listitem", { name }), status);
  const region = (page, name) => page.getByRole("region", { name, exact: true });

  test("a rollout is planned, started, and followed node by node to its end", async () => {
    const page = await signedIn();
    await page.getByRole("link", { name: "New run" }).click();
    await page.getByLabel("Orchestration").fill("release");
    await page.getByLabel("Pillar").fill('version: "2.0"');
    await press(page, "Plan");
    await shows(region(page, "Plan"), "+2.0");
    expect(shop.releases()).toEqual(["1.0", "1.0"]);
    expect(page.url()).toMatch(/#\/runs\/new\?sls=release$/);

    fleet.write("hold", "");
    await press(page, "Start");
    await nodeIs(page, "web0", "Applying");
    await nodeIs(page, "web1", "Waiting");
    expect(await shop.statuses()).toEqual(["MAINT", "UP"]);
    const graph = page.getByRole("navigation", { name: "Step graph" });
    await shows(graph.getByRole("link", { name: "announce the release" }), /^Waiting$/);

    remove("hold");
    await runIs(page, "Succeeded");
    expect(await page.locator(".stage.good .clip").allInnerTexts()).toEqual(
      shop.nodes.flatMap(() => ["Drain", "Apply", "Check", "Restore"]),
    );
    expect(shop.releases()).toEqual(["2.0", "2.0"]);
    await shows(region(page, "Minions"), "+2.0");
    expect(await page.locator(".lane-name .clip").allInnerTexts()).toEqual([
      "balancer answers",
      "nodes answer",
      "upgrade the shop",
      "announce the release",
      "raise the alarm",
    ]);

    await graph.getByRole("link", { name: "nodes answer" }).click();
    await shows(region(page, "Step"), "salt.function");
    await page.reload();
    await shows(region(page, "Step"), "nodes answer");
  });

  test("a failed rollout shows its cause first, on a phone too, and is resumed", async () => {
    fleet.write("full", "No space left on <b>device</b>");
    const page = await signedIn({ viewport: { width: 375, height: 700 } });
    await fleet.ok(`master orch release pillar='{version: "3.0"}' --detach`);
    await page.getByRole("row", { name: "Failed" }).first().getByRole("link").click();
    const cause = page.getByRole("alert");
    await shows(cause, "upgrade the shop failed on web0, in its apply");
    expect(await cause.innerText()).toMatch(/No space left on <b>device<\/b>.*cmd\.run migrate/s);
    await nodeIs(page, "web0", "Rolled back");
    await nodeIs(page, "web1", "Untouched");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);

    remove("full");
    await press(page, "Resume");
    await press(page.getByRole("dialog"), "Resume the run");
    await runIs(page, "Succeeded");
    expect(await cause.count()).toBe(0);
    expect(shop.releases()).toEqual(["3.0", "3.0"]);
  });

  test("on a phone a refusal comes into sight, and no name, tag or choice is cut off", async () => {
    const page = await signedIn({ viewport: { width: 375, height: 640 }, provokes: /status of 400/ });
    await goTo(page, "runs/new?sls=release");
    await page.getByLabel("Pillar").fill("just words");
    await press(page, "Start");
    await page.waitForFunction(() => {
      const box = (selector) => document.querySelector(selector)?.getBoundingClientRect();
      return box("[role=alert]")?.bottom < box(".sections").top;
    });
    const isCut = (element) => element.scrollWidth > element.clientWidth;
    await page.getByLabel("Pillar").fill('version: "4.0"');
    await press(page, "Plan");
    expect(await region(page, "Plan").getByText("nodes answer").evaluate(isCut)).toBe(false);
    await goTo(page, "events?tag=salt/job/*/ret/*");
    expect(await page.locator("summary code").first().evaluate(isCut)).toBe(false);
    expect(await page.locator("summary .chip").first().isVisible()).toBe(false);
    await goTo(page, "keys");
    await shows(page.locator(".choices"), /Denied\s*0/);
    expect(await page.locator(".choices").evaluate(isCut)).toBe(false);
  });

  test("a run is cancelled, and one that cannot start says why", async () => {
    fleet.write("salt/wait.sls", "approval:\n  salt.wait_for_event:\n    - name: never\n    - id_list: [web0]\n");
    fleet.write("salt/typo.sls", "a:\n  test.nop: []\n{{ missing.name }}\n");
    const page = await signedIn({ provokes: /status of 400/ });
    await goTo(page, "runs/new?sls=wait");
    await page.getByLabel("Pillar").fill("just words");
    await press(page, "Start");
    await shows(page.getByRole("alert"), "'pillar' must be a mapping");
    await page.getByLabel("Pillar").clear();
    await press(page, "Start");
    await shows(region(page, "Step"), "Running");
    await press(page, "Cancel");
    await press(page.getByRole("dialog"), "Cancel the run");
    await runIs(page, "Cancelled");

    fleet.write("salt/halt.sls", "a: {test.fail_without_changes: [failhard: True]}\nb: {test.nop: []}\n");
    await goTo(page, "runs/new?sls=halt");
    await press(page, "Start");
    await runIs(page, "Failed");
    await shows(region(page, "Steps"), "2 of 2 ended");

    await goTo(page, "runs/new?sls=typo");
    await press(page, "Start");
    await runIs(page, "Failed");
    await shows(page.getByRole("alert"), /typo\.sls.*3/s);
  });
});
