import { defineCommand } from "../../shared/cli/command.ts";

export const serveCommand = defineCommand({
  name: "serve",
  saltName: "salt-master",
  summary: "Run the master in the foreground",
  flags: {},
  daemon: true,
  examples: ["-c /etc/salt -l info"],
  async run({ load }) {
    const { config, log } = await load();
    await (await import("./serve.ts")).serve(config, log);
  },
});
