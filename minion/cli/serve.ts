// `minion serve`: runs the daemon until a signal ends it, and starts it anew when asked.
import { type DAEMON_FLAGS, runDaemon } from "../../shared/cli/background.ts";
import type { Invocation } from "../../shared/cli/command.ts";
import { messageOf } from "../../shared/errors.ts";
import { Daemon } from "../daemon/daemon.ts";

/** A reload is the same life to the master, so it fires no start event. */
type Order = "stop" | "reload" | "restart";
type Loaded = Awaited<ReturnType<Invocation["load"]>>;

export async function serve({ load, flags }: Invocation<typeof DAEMON_FLAGS>): Promise<void> {
  const first = await load();
  await runDaemon(first.config, flags, (started) => live(first, load, started));
}

async function live(first: Loaded, load: Invocation["load"], started: () => void): Promise<never> {
  const orders: Order[] = [];
  let wake = (): void => {};
  const give = (order: Order): void => {
    orders.push(order);
    wake();
  };
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => give("stop"));
  process.on("SIGHUP", () => give("reload"));
  process.stderr.on("error", () => {});

  const prepare = async (loaded?: Loaded) => {
    const { config, log } = loaded ?? (await load());
    return { log, daemon: new Daemon(config, log, () => give("restart")) };
  };
  let life = crypto.randomUUID();
  let current = await prepare(first);
  await current.daemon.start(life);
  started();
  for (;;) {
    if (!orders.length) await new Promise<void>((resolve) => (wake = resolve));
    const order = orders.includes("stop") ? "stop" : orders.shift();
    if (order === "stop") break;
    const { log } = current;
    const next = await prepare().catch((error) => log.error(`The minion goes on as it was: ${messageOf(error)}`));
    if (!next) continue;
    await current.daemon.stop();
    if (order === "restart") life = crypto.randomUUID();
    current = next;
    await current.daemon.start(life, order === "reload");
  }
  await current.daemon.stop();
  process.exit(0);
}
