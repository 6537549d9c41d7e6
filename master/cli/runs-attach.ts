// Watches a run to its end. The run is the daemon's: nothing that happens to this process touches it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../shared/config/config.ts";
import { codeOf } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Style } from "../../shared/output/style.ts";
import { LinkClosedError } from "../../shared/protocol/peer.ts";
import { connectControl, MasterNotRunningError } from "../control/client.ts";
import type { follow } from "../runs/runs.control.ts";
import type { Page } from "../runs/runs.ts";
import { type Display, openDisplay } from "./runs-display.ts";
import { heading, verdict } from "./runs-format.ts";

const REDIAL_MS = 200;
const INTERRUPTED = 130;

export interface Watch extends Style {
  /** Without one, nothing is shown. */
  readonly stream?: NodeJS.WriteStream;
  /** Lines to show before the verdict, such as the errors that kept any step from running. */
  explain?(outcome: Outcome): string[];
}

export const howToGoOn = (id: string): string =>
  `  master runs attach ${id}   watches it\n  master runs cancel ${id}   stops it`;

const isAway = (error: unknown): boolean =>
  error instanceof LinkClosedError || error instanceof MasterNotRunningError || codeOf(error) === "ECONNRESET";

const whileAway = ({ written }: Config, id: string): string =>
  String(written.get("store")).startsWith("postgres")
    ? `The master is away, and this waits for it. Any other of its cluster goes on with the run, and shows it with 'master runs attach ${id}'.`
    : "The master is away. The run goes on when it is back, and this waits for that.";

/** Gives the page with the outcome. A master that goes away is waited for. */
async function followToEnd(config: Config, id: string, display: Display): Promise<Page & { outcome: Outcome }> {
  const seen: { page?: Page; away?: boolean } = {};
  const onProgress = (page: Page): void => {
    if (!seen.page) display.say(heading(page.run));
    Object.assign(seen, { page, away: false });
    display.show(page.items);
  };
  for (; ; await sleep(REDIAL_MS)) {
    try {
      const control = await connectControl(config);
      const after = seen.page?.cursor ?? 0;
      await control.call<typeof follow>("runs.follow", { id, after }, { onProgress }).finally(control.close);
    } catch (error) {
      if (!isAway(error)) throw error;
      if (!seen.away) display.say(whileAway(config, id));
      seen.away = true;
    }
    if (seen.page?.outcome) return { ...seen.page, outcome: seen.page.outcome };
  }
}

export async function attach(config: Config, id: string, watch: Watch): Promise<Outcome> {
  const display = await openDisplay(watch.stream, watch);
  const leave = (): void => {
    display.close();
    process.stderr.write(`\nRun ${id} goes on.\n${howToGoOn(id)}\n`, () => process.exit(INTERRUPTED));
  };
  process.once("SIGINT", leave);
  try {
    const { run, outcome } = await followToEnd(config, id, display).finally(display.close);
    display.say([...(watch.explain?.(outcome) ?? []), ...verdict(run, display.view, watch)].join("\n"));
    return outcome;
  } finally {
    process.off("SIGINT", leave);
  }
}
