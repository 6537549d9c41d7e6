// What the fleet's page costs with many minions: processor time of the page's main thread, and of the master.
import { startBrowser, visit } from "../../support/browser.ts";
import { cpuSeconds, show } from "../measure.ts";
import { Crowd } from "./crowd.ts";

const FRAMES = 300;
const PIXELS_A_FRAME = 100;
const LISTS = 5;

export async function dashboard(count: number): Promise<boolean> {
  const crowd = await Crowd.prepare(count, {});
  if ((await crowd.arrive()) !== count) throw new Error(`Only ${crowd.joined} minions joined.`);
  const browser = await startBrowser();
  const { page, faults } = await visit(browser, (await crowd.site.ok("master ui")).trim());
  const tools = await page.context().newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });

  async function pageMs(work: () => Promise<unknown>): Promise<number> {
    const used = async (): Promise<number> =>
      (await tools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0;
    const before = await used();
    await work();
    return ((await used()) - before) * 1000;
  }

  await page.waitForSelector(".blank");
  const listed = page.waitForResponse(/\/minions\?/);
  const opening = await pageMs(() => page.keyboard.type("gf").then(() => page.waitForSelector(".row")));
  show(`the page: opening the list of ${count}`, opening, "ms");
  const scroll = `for (let i = 0; i < ${FRAMES}; i++) { scrollBy(0, ${PIXELS_A_FRAME}); await new Promise(requestAnimationFrame); }`;
  show(
    "the page: a frame of scrolling, mean",
    (await pageMs(() => page.evaluate(`(async () => { ${scroll} })()`))) / FRAMES,
    "ms",
  );
  show("rows drawn", await page.locator(".row").count(), "", 0);

  const list = await listed;
  await page.keyboard.type("gr");
  const before = cpuSeconds(crowd.site.pid("master"));
  for (let i = 0; i < LISTS; i++)
    await page.evaluate(
      (url) =>
        fetch(url)
          .then((answer) => answer.text())
          .then(() => {}),
      list.url(),
    );
  show(
    `the master: a list with no grains, mean of ${LISTS}`,
    ((cpuSeconds(crowd.site.pid("master")) - before) * 1000) / LISTS,
    "ms",
  );
  show("its size", (await list.body()).length / 2 ** 20, "MiB");
  await browser.close();
  for (const fault of faults) console.error(fault);
  return !faults.length;
}
