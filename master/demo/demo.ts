import { once } from "node:events";
import { createInterface } from "node:readline";
import { UserError } from "../../shared/errors.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { findHaproxy } from "./find-haproxy.ts";
import { DemoFleet, stopDemo, WEB_NODES } from "./fleet.ts";
import { binFolder, commandOf } from "./programs.ts";
import { startTraffic } from "./traffic.ts";

const CLIENTS = 8;
/** Each request is open this long, so that a node stopped without draining would cut some. */
const REQUEST_MS = 300;
const OPENING_SECONDS = 20;

const say = (line: string): void => void process.stdout.write(`${line}\n`);

function heading(text: string): void {
  say(`\n${process.stdout.isTTY && !process.env.NO_COLOR ? `\x1b[1m${text}\x1b[0m` : text}`);
}

function show(fleet: DemoFleet, args: string[], quiet = false): Promise<number> {
  say(
    `$ master ${args.map((word) => word.replace(/^(\w+=)?(.*)$/s, (_, key = "", value) => key + shellQuote(value))).join(" ")}`,
  );
  return fleet.master(args, quiet);
}

async function setUp(fleet: DemoFleet, haproxy: string): Promise<void> {
  heading("1. Start a master, a balancer and three web nodes");
  await fleet.start(haproxy);
  await show(fleet, ["keys", "accept", "*", "--yes"]);
  await fleet.answering();
  for (const target of ["web*", "lb"]) {
    const args = ["exec", target, "state.apply"];
    if ((await show(fleet, args, true)) === 0) continue;
    await fleet.master(args);
    throw new UserError(`The highstate failed on ${target}.`);
  }
  say(`The shop is at ${fleet.url}, on version ${fleet.releases()[0]}.`);
}

/** On a terminal, it leaves time to open the link. */
async function offerDashboard(fleet: DemoFleet): Promise<void> {
  say("\nTo watch in a browser:");
  if ((await show(fleet, ["ui"])) !== 0 || !process.stdin.isTTY || !process.stdout.isTTY) return;
  say(`The upgrade starts in ${OPENING_SECONDS} s, or when you press Enter.`);
  const lines = createInterface({ input: process.stdin });
  await once(lines, "line", { signal: AbortSignal.timeout(OPENING_SECONDS * 1000) }).catch(() => {});
  lines.close();
}

/** Ships a version under load, and gives whether all went as it should. */
async function ship(fleet: DemoFleet, version: string, shouldSucceed: boolean): Promise<boolean> {
  const before = fleet.releases();
  const stop = startTraffic(`${fleet.url}?wait=${REQUEST_MS}`, CLIENTS);
  const status = await show(fleet, ["orch", "upgrade", `pillar={version: "${version}"}`]);
  const { sent, lost, answers } = await stop();
  const after = fleet.releases();
  say(`\nExit status: ${status}`);
  say(`Nodes:       ${WEB_NODES.map((id, i) => `${id} on ${after[i]}`).join(", ")}`);
  say(`Answers:     ${[...answers].map(([body, count]) => `${count} from ${body}`).join(", ")}`);
  say(`Requests:    ${sent} sent, ${lost} lost`);
  return (
    lost === 0 &&
    (status === 0) === shouldSucceed &&
    after.every((one, i) => one === (shouldSucceed ? version : before[i]))
  );
}

function invite(fleet: DemoFleet): void {
  heading("The fleet is still up. Try:");
  say(`  export PATH=${shellQuote(binFolder())}:"$PATH" SALT_CONFIG_DIR=${shellQuote(fleet.configFolder)}`);
  say("  master exec '*' grains.item roles port");
  say(`  master plan upgrade pillar='{version: "2.1"}'`);
  say(`  master orch upgrade pillar='{version: "2.1"}'`);
  say("  master runs list");
  say("  master ui");
  say(`  curl ${fleet.url}`);
  say(`Its states are in ${fleet.root}/salt. End it with:\n  master demo --stop ${shellQuote(fleet.root)}`);
}

export async function demo(keep: boolean): Promise<number> {
  if (process.platform !== "linux") throw new UserError("The demo runs on Linux only.");
  commandOf("minion"); // A single file that has no minion beside it says so before anything starts.
  const haproxy = await findHaproxy(say);
  const fleet = new DemoFleet();
  const cleanUp = (): void => stopDemo(fleet.root);
  process.once("exit", cleanUp);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

  await setUp(fleet, haproxy);
  await offerDashboard(fleet);
  heading("2. Upgrade to 2.0, a node at a time, while requests keep flowing");
  const upgraded = await ship(fleet, "2.0", true);
  heading("3. Ship a broken version: the first node fails its check and is rolled back, and the run stops");
  const halted = await ship(fleet, "3.0-broken", false);
  say(
    upgraded && halted
      ? "\nThe site stayed up throughout."
      : "\nThe demo did not go as it should: see the figures above.",
  );
  if (keep) {
    process.off("exit", cleanUp);
    invite(fleet);
  }
  return upgraded && halted ? 0 : 1;
}
