// `minion serve`: runs the daemon until a signal ends it, and starts it anew when asked.
import { type DAEMON_FLAGS, runDaemon } from "../../shared/cli/background.ts";
import type { Invocation } from "../../shared/cli/command.ts";
import { messageOf } from "../../shared/errors.ts";
import { Service } from "../daemon/service.ts";
import { Kept } from "../upgrade/kept.ts";

export async function serve({ load, flags }: Invocation<typeof DAEMON_FLAGS>): Promise<void> {
  const kept = Kept.find();
  // A kept daemon has its keeper's command line, and the keeper has done what these flags ask.
  const own = kept ? { ...flags, daemon: false, pidFile: undefined } : flags;
  try {
    const { config } = await load();
    await runDaemon(config, own, async (config, started) => {
      const service = new Service(config, async () => (await load()).config, kept);
      process.exit(await service.run(started));
    });
  } catch (error) {
    await kept?.complain(messageOf(error));
    if (process.connected && kept) process.disconnect();
    throw error;
  }
}
