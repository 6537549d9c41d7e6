// Takes the README's picture: the dashboard, in the middle of a real rollout on the demo's fleet.
// Usage, after a build: npm run screenshot
import fs from "node:fs";
import os from "node:os";
import { startTraffic } from "../../master/demo/traffic.ts";
import { startBrowser, visit } from "../support/browser.ts";
import { Site } from "../support/site.ts";

const FILE = "docs/dashboard.png";
const IN_PICTURE = ".side, .page-head, [aria-label=Steps], [aria-label=Step]";

export async function main(): Promise<void> {
  const site = new Site({ limitMs: 600_000 });
  site.env.TMPDIR = site.path("out");
  const said = await site.ok("master demo --keep");
  const exports = /export PATH=.*/.exec(said)?.[0];
  const master = async (words: string): Promise<string> => (await site.ok(`${exports}; master ${words}`)).trim();

  const browser = await startBrowser();
  const { page, faults } = await visit(browser, await master("ui"), { viewport: { width: 1200, height: 784 } });
  await page.getByRole("link", { name: "New run" }).click();
  await page.getByLabel("Orchestration").fill("release");
  await page.getByLabel("Pillar").fill('version: "2.1"');
  // Slow requests give each drain something to wait for.
  const stopTraffic = startTraffic(`${/curl (\S+)/.exec(said)?.[1]}?wait=2500`, 6);
  await page.getByRole("button", { name: "Start" }).click();
  await page.mouse.move(0, 0);
  await page.waitForSelector("[aria-label=web2] .stage.busy");
  const picture = await page.screenshot();

  const text = (await page.locator(IN_PICTURE).allInnerTexts()).join("\n");
  faults.push(...[site.root, os.hostname()].filter((own) => text.includes(own)).map((own) => `The page shows ${own}.`));
  await Promise.all([browser.close(), stopTraffic()]);
  site.close();
  if (faults.length) throw new Error(faults.join("\n"));
  fs.writeFileSync(FILE, picture);
  console.log(`${FILE}: ${Math.round(picture.length / 1024)} KiB`);
}
