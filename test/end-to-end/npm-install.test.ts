// npm's own client does the installing, from its cache where it can.
import fs from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { needsProgram } from "../support/needs.ts";
import { until } from "../support/scratch.ts";
import { Site } from "../support/site.ts";

/** The checkout may have no history, or changes that are not in it, so the test makes a repository of its own. */
const SOURCES = fs.readdirSync(".").filter((name) => ![".git", "node_modules", "dist", "test"].includes(name));

function site() {
  const quiet = { npm_config_audit: "false", npm_config_fund: "false", npm_config_update_notifier: "false" };
  const made = new Site({ env: { ...quiet, npm_config_prefer_offline: "true" }, limitMs: 500_000 });
  made.env.TMPDIR = made.path("out");
  onTestFinished(() => made.close());
  return made;
}

describe.runIf(needsProgram("haproxy", "git", "npm"))("installed outside the checkout", { timeout: 600_000 }, () => {
  test("from npm pack, the demo runs", async () => {
    const made = site();
    made.env.CHECKOUT = process.cwd();
    await made.ok('cd "$CHECKOUT" && npm pack --ignore-scripts --pack-destination "$ROOT"');
    await made.ok("npm install --global --prefix installed ./saltern-*.tgz");
    expect(await made.ok("installed/bin/master demo 2>&1")).toContain("The site stayed up throughout.");
  });

  test("from a git URL, it builds itself and the demo starts", async () => {
    const made = site();
    for (const name of SOURCES) fs.cpSync(name, made.path(`source/${name}`), { recursive: true });
    Object.assign(made.env, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
    await made.ok(
      "cd source && git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm all",
    );
    made.write("installed/package.json", "{}");
    await made.ok('cd installed && npm install "git+file://$ROOT/source"');
    const demo = made.begin("installed/node_modules/.bin/master demo");
    await until("the shop", () => demo.output().includes("The shop is at") || demo.child.exitCode !== null);
    expect(demo.output()).toContain("The shop is at");
  });
});
