import { DAEMON_FLAGS, runDaemon } from "../../shared/cli/background.ts";
import { defineCommand } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";

export const serveCommand = defineCommand({
  name: "serve",
  saltName: "salt-master",
  summary: "Run the master",
  flags: DAEMON_FLAGS,
  daemon: true,
  examples: ["-c /etc/salt -l info", "-d --pid-file /run/saltern-master.pid"],
  async run({ load, flags }) {
    const read = async (): Promise<Config> => (await load()).config;
    await runDaemon(await read(), flags, async (config, started) =>
      (await import("../daemon/serve.ts")).serve(config, read, started),
    );
  },
});

const DAY_MS = 86_400_000;

export const apiCommand = defineCommand({
  saltName: "salt-api",
  summary: "Only wait, so that an old unit file still starts",
  flags: DAEMON_FLAGS,
  async run({ load, flags }) {
    const { config, log } = await load();
    await runDaemon(config, flags, async (_, started) => {
      for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => process.exit(0));
      log.warning("salt-api only waits: the master serves the API itself. This unit can be disabled.");
      setInterval(() => {}, DAY_MS);
      started();
      process.on("SIGHUP", () => {});
      await new (await import("../../shared/host/systemd.ts")).ServiceManager(log).ready("Only waiting");
    });
  },
});
