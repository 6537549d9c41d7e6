import { loadConfig } from "../../../shared/config/load.ts";
import { UserError } from "../../../shared/errors.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { withDaemon } from "../../daemon/socket.ts";
import { jobOptions } from "../../minion.options.ts";

export const restart = defineFunction({
  summary: "Restart the minion's daemon once the master has this answer. Running jobs go on.",
  notes:
    "The daemon reads its configuration and grains anew and connects as a new start, but keeps its process, so that " +
    "its supervisor is not disturbed. To run a newly installed program, set `minion_restart_command`.",
  args: {},
  async run(_, { config, job, exec }) {
    // A broken configuration is reported now, while there is someone to tell.
    const command = jobOptions.read(loadConfig(config.role, { directory: config.directory })).minion_restart_command;
    if (command.length) job.afterwards(async () => void (await exec(command, { background: true })));
    else if (await withDaemon(config, async () => {})) {
      job.afterwards(async () => void (await withDaemon(config, (ask) => ask("restart", {}))));
    } else throw new UserError("No minion daemon is running here.");
    return { comment: "The minion restarts once this answer is delivered.", retcode: 0 };
  },
});
