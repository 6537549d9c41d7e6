import type { Config } from "../../../shared/config/config.ts";
import { loadConfig } from "../../../shared/config/load.ts";
import { readEveryOption } from "../../../shared/config/reload.ts";
import { UserError } from "../../../shared/errors.ts";
import { hashFile } from "../../../shared/files/hash.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { withLock } from "../../../shared/host/lock.ts";
import { UPGRADE_ARGS } from "../../../shared/protocol/upgrade.ts";
import { masterAddresses } from "../../daemon/masters.ts";
import { withDaemon } from "../../daemon/socket.ts";
import { recordFile, upgradeUnderWay, writeUpgrade } from "../../upgrade/record.ts";
import { candidateFor, checkCpu, findOffer, stage } from "../../upgrade/stage.ts";

/** `running` is the daemon's very file, even if another has been put at `installed` since it started. */
async function daemonsBinary(config: Config): Promise<{ installed: string; running: string }> {
  let found: { pid: number; singleFile?: string } | undefined;
  await withDaemon(config, async (ask) => {
    found = await ask("executable", {});
  });
  if (!found) throw new UserError("No minion daemon is running here.");
  if (found.singleFile) return { installed: found.singleFile, running: `/proc/${found.pid}/exe` };
  throw new UserError("This minion is not a single file: Node runs it. Upgrade it the way that it was installed.");
}

/** Whichever binary starts next reads the files anew, so a fault in them is reported while there is someone to tell. */
function checkConfiguration({ role, directory, groups }: Config): void {
  const onDisk = loadConfig(role, { directory, groups });
  readEveryOption(onDisk);
  masterAddresses(onDisk);
}

export const upgrade = defineFunction({
  summary: "Replace this single-file minion with the master's binary, once the master has this answer.",
  notes:
    "`status` is `current`, `outdated` (with `test`) or `staged`. A staged binary is installed only once it has " +
    "connected, and the event `salt/minion/ID/upgrade` says how it ended. The runner `minion.upgrade` waits for that.",
  args: UPGRADE_ARGS,
  async run({ source, sha256: wanted, connect_timeout: seconds, test }, context) {
    const { config, job } = context;
    const { installed, running } = await daemonsBinary(config);
    const offer = await findOffer(context, source);
    const { sha256 } = offer;
    if (wanted !== undefined && wanted.toLowerCase() !== sha256) {
      throw new UserError(`The new binary has the SHA-256 ${sha256}, not ${wanted}.`);
    }
    if (sha256 === (await hashFile(running))) return { status: "current", sha256, comment: "It runs this binary." };
    await checkCpu(offer, running);
    checkConfiguration(config);
    if (test) return { status: "outdated", sha256, comment: `${installed} would be replaced.` };
    return withLock(`${recordFile(config)}.lock`, async () => {
      const other = upgradeUnderWay(config);
      if (other) throw new UserError(`The upgrade of job ${other.jid} is still under way.`);
      const candidate = candidateFor(config, installed);
      const version = await stage(context, offer, installed, candidate);
      writeUpgrade(config, { jid: job.jid, installed, candidate, sha256, version, seconds });
      job.afterwards(async () => void (await withDaemon(config, (ask) => ask("upgrade", {}))));
      return { status: "staged", sha256, version, comment: "The new binary is tried once this answer is delivered." };
    });
  },
});
