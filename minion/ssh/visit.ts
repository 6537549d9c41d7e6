// `minion visit`: one job, for a master that has logged in over SSH. The link is on descriptors 3 and 4, out of reach
// of what the job prints and starts. Nothing stays running: without its master, the job ends after the current state.

import fs from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ExitError, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { adoptLimits } from "../../shared/config/limits.options.ts";
import { loadConfig } from "../../shared/config/load.ts";
import { loggerFor } from "../../shared/config/logging.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { Logger } from "../../shared/host/log.ts";
import { maxFrameBytes } from "../../shared/limits.ts";
import { completeRequest } from "../../shared/pillar/request.ts";
import { type Channel, streamChannel } from "../../shared/protocol/channel.ts";
import { type JobMessage, type ResultMessage, SSH_HEARTBEAT_MS, TO_HOST } from "../../shared/protocol/messages.ts";
import { asker, serve } from "../../shared/protocol/methods.ts";
import { Peer } from "../../shared/protocol/peer.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { firstGrains } from "../context.ts";
import type { AskMaster } from "../daemon/link.ts";
import { remoteContext, type Uplink } from "../daemon/remote.ts";
import { lostResult, notStarted, runJob } from "../daemon/run-job.ts";
import { attempt } from "../grains/system.ts";
import { RunningJob } from "../job.ts";
import { optionGroups } from "../options.generated.ts";
import { forgetRunning, noteRunning, STOP_SIGNAL, shownCall } from "../running.ts";

/** How long a job that was told to end has to say how far it got. */
const END_GRACE_MS = 2000;

type Loaded = { config: Config; log: Logger };

function openLink(): Channel {
  const isLink = (descriptor: number): boolean => {
    const found = attempt(() => fs.fstatSync(descriptor));
    return Boolean(found?.isFIFO() || found?.isSocket());
  };
  if (![3, 4].every(isLink))
    throw new ExitError("This is what 'master ssh' runs on a host. Use 'minion call' here.", USAGE);
  const input = new net.Socket({ fd: 3, readable: true, writable: false });
  return streamChannel(input, new net.Socket({ fd: 4, readable: false, writable: true }));
}

async function perform(
  { config, log }: Loaded,
  ask: AskMaster,
  job: RunningJob,
  { call, extra }: JobMessage,
): Promise<ResultMessage> {
  const readGrains = (): Promise<Dict> => firstGrains({ config, log, job });
  const grains = await readGrains();
  const pillar = (): Promise<Dict> => ask("pillar", { grains, ...completeRequest(config) });
  const uplink: Uplink = { ask, pillar, refreshPillar: pillar, refreshGrains: readGrains };
  const context = remoteContext(uplink, { config, log, job, grains });
  const shown = shownCall(call, await context.functions.find(call.function));
  noteRunning(config, job.jid, process.pid, toDict({ ...shown, tgt: config.id, user: job.user }));
  return runJob(context, job, call, extra).finally(() => forgetRunning(config, job.jid));
}

async function carry(loaded: Loaded, ask: AskMaster, job: RunningJob, message: JobMessage): Promise<void> {
  const { jid } = job;
  const ended = new Promise((resolve) => job.signal.addEventListener("abort", resolve));
  const result = await Promise.race([
    perform(loaded, ask, job, message).catch((error) => notStarted(jid, error)),
    ended.then(() => sleep(END_GRACE_MS, lostResult(jid, "It was told to end."))),
  ]);
  await ask("result", result)
    .catch((error) =>
      ask("result", { jid, value: `ERROR: The result could not be sent: ${messageOf(error)}`, retcode: 1 }),
    )
    .catch(() => {});
  await job.finish(loaded.log);
}

/** The working folder is its configuration folder and its `root_dir`. */
export async function visit(): Promise<never> {
  const directory = process.cwd();
  let loaded: Loaded | undefined;
  let job: RunningJob | undefined;
  let working: Promise<void> | undefined;
  const dispatch = serve(TO_HOST, {
    configure({ id, options }) {
      // It has no key, and dials no master.
      const overrides = new Map([...options, ...toDict({ id, root_dir: directory, master_type: "disable" })]);
      const config = loadConfig("minion", { directory, overrides, groups: optionGroups });
      adoptLimits(config);
      loaded = { config, log: loggerFor(config) };
    },
    job(message) {
      if (!loaded || job) throw new UserError("A visit is configured first, and then takes one job.");
      job = new RunningJob(message.jid, message.user, message.call.function);
      working = carry(loaded, asker(peer), job, message).finally(() => peer.close());
      return "started" as const;
    },
    cancel({ force }) {
      if (force) job?.end();
      else job?.stop();
      return job !== undefined;
    },
  });
  const peer: Peer = new Peer(openLink(), { dispatch, heartbeatMs: SSH_HEARTBEAT_MS, maxFrameBytes: maxFrameBytes() });
  process.chdir("/");
  process.umask(0o022);
  process.stderr.on("error", () => {});
  process.on(STOP_SIGNAL, () => job?.stop());
  process.on("SIGHUP", () => peer.close());
  process.on("SIGTERM", () => (job ? job.end() : peer.close()));
  await peer.closed;
  job?.stop();
  await working;
  process.exit(0);
}
