// Takes the README's picture: the dashboard, in the middle of a real rollout on the demo's fleet.
// Usage, after a build: npm run screenshot
import os from "node:os";
import { startBrowser, visit } from "../support/browser.ts";
import { Site } from "../support/site.ts";

const FILE = "docs/dashboard.png";

export async function main(): Promise<void> {
  const site = new Site({ limitMs: 600_000 });
  site.env.TMPDIR = site.path("out");
  const exports = /export PATH=.*/.exec(await site.ok("master demo --keep"))?.[0];
  const master = async (words: string): Promise<string> => (await site.ok(`${exports}; master ${words}`)).trim();

  const browser = await startBrowser();
  const { page, faults } = await visit(browser, await master("ui"), { viewport: { width: 1200, height: 784 } });
  await page.getByRole("link", { name: "New run" }).click();
  await page.getByLabel("Orchestration").fill("release");
  await page.getByLabel("Pillar").fill('version: "2.1"');
  await page.getByRole("button", { name: "Start" }).click();
  await page.mouse.move(0, 0);
  await page.waitForFunction("document.querySelectorAll('[aria-label=web2] .stage.good').length > 0");
  const picture = await page.screenshot({ path: FILE });

  const text = await page.locator("body").innerText();
  faults.push(...[site.root, os.hostname()].filter((own) => text.includes(own)).map((own) => `The page shows ${own}.`));
  await browser.close();
  site.close();
  if (faults.length) throw new Error(faults.join("\n"));
  console.log(`${FILE}: ${Math.round(picture.length / 1024)} KiB`);
}
