// One job on one host, from the login to its verdict. It is sent once, and a connection is never made again for it.

import { createHash } from "node:crypto";
import { messageOf, UserError } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Call, Reply } from "../../shared/functions/fleet.ts";
import { maxFrameBytes } from "../../shared/limits.ts";
import { type ResultMessage, SSH_HEARTBEAT_MS, type TO_HOST } from "../../shared/protocol/messages.ts";
import { asker } from "../../shared/protocol/methods.ts";
import { LinkClosedError, Peer } from "../../shared/protocol/peer.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { type Dict, toDict } from "../../shared/values/value.ts";
import { lastWords, UnreachableError } from "./client.ts";
import { deploy, findBinary, type Keeping } from "./deploy.ts";
import type { Host } from "./roster.ts";
import { hostMethods } from "./session.ts";
import { cutBy, type Shell, withShell } from "./shell.ts";
import { sshOptions } from "./ssh.options.ts";

/** Salt's name for a command that goes straight to the host's shell. */
export const RAW = "ssh._raw";

export interface HostJob {
  readonly jid: string;
  readonly call: Call;
  /** Salt's further fields of a job, such as `ret`. */
  readonly extra?: Dict;
  /** When the job is to start nothing new. `master.job.signal` ends it. */
  readonly stopping: AbortSignal;
}

type Ending = Omit<Reply, "minion" | "jid">;

const lost = (why: string): Ending => ({
  status: "lost",
  retcode: 1,
  value: `${why} The job may or may not have had its effect, and was not repeated.`,
});

function endingOf({ value, retcode, output, lost }: ResultMessage): Ending {
  if (lost) return { status: "lost", value, retcode: retcode || 1 };
  return { status: retcode === 0 ? "succeeded" : "failed", value, retcode, output };
}

function keepingOf({ config }: WritingContext): Keeping {
  const { ssh_wipe, rand_thin_dir } = sshOptions.read(config);
  return ssh_wipe ? "wipe" : rand_thin_dir ? "throw-away" : "keep";
}

async function runRaw(master: WritingContext, shell: Shell, { call }: HostJob): Promise<Ending> {
  const running = shell.run(`"\${SHELL:-/bin/sh}" -c ${shellQuote(call.args.join(" "))}`);
  return cutBy(master.job.signal, shell, running).then(
    ({ status: retcode, stdout, stderr }) => ({
      status: retcode === 0 ? "succeeded" : "failed",
      value: toDict({ retcode, stderr, stdout }),
      retcode,
    }),
    (error) => lost(messageOf(error)),
  );
}

/** Returns when the host hangs up, which it does after its result and what that left for afterwards. */
async function attend(master: WritingContext, peer: Peer, { jid, call, extra, stopping }: HostJob): Promise<void> {
  const { signal, user } = master.job;
  const cancel = (): void => peer.notify("cancel", { jid, force: signal.aborted });
  const started = asker<typeof TO_HOST>(peer)("job", { jid, call, user, extra, startBy: Number.MAX_SAFE_INTEGER });
  for (const one of [stopping, signal]) one.addEventListener("abort", cancel);
  try {
    await started;
    await peer.closed;
  } catch (error) {
    if (!(error instanceof LinkClosedError)) throw error;
  } finally {
    for (const one of [stopping, signal]) one.removeEventListener("abort", cancel);
  }
}

async function runFunction(master: WritingContext, shell: Shell, job: HostJob): Promise<Ending> {
  const { config, log } = master;
  const { id, host, minion_opts } = shell.host;
  const copying = (): void => log.info(`Copying the minion to ${id}.`);
  await cutBy(job.stopping, shell, deploy(shell, await findBinary(config), keepingOf(master), copying));
  // Two ids may lead to one machine, and an id is never a path.
  const root = `host-${createHash("sha256").update(id).digest("hex").slice(0, 16)}`;
  let result: ResultMessage | undefined;
  const peer = new Peer(await shell.handOver(`mkdir -p ${root} && cd ${root} && "$minion" visit`), {
    dispatch: hostMethods(master, id, (sent) => {
      if (sent.jid === job.jid) result ??= sent;
    }),
    heartbeatMs: SSH_HEARTBEAT_MS,
    maxFrameBytes: maxFrameBytes(),
    maxIncoming: 1024,
    onFault: (error, method) => log.error(`'${method}' of ${id} failed: ${(error as Error)?.stack}`),
  });
  try {
    await asker<typeof TO_HOST>(peer)("configure", { id, options: minion_opts }).catch(async (error) => {
      await shell.close();
      throw new UserError(`The minion did not start on ${host}. ${messageOf(error)} ${lastWords(shell.stderr)}`.trim());
    });
    job.stopping.throwIfAborted();
    await attend(master, peer, job);
  } finally {
    peer.close();
  }
  await shell.close();
  if (shell.stderr.trim()) log.info(`${id} logged:\n${shell.stderr.trimEnd()}`);
  return result ? endingOf(result) : lost(`The connection to ${host} ended. ${lastWords(shell.stderr)}`.trim());
}

/** The reply of a host that did not get the job. */
export function notSent(minion: string, jid: string, error: unknown): Reply {
  if (!(error instanceof UserError)) throw error;
  return {
    minion,
    jid,
    status: error instanceof UnreachableError ? "unreachable" : "failed",
    value: error.message,
    retcode: 1,
  };
}

export async function runOnHost(master: WritingContext, host: Host, job: HostJob): Promise<Reply> {
  const run = job.call.function === RAW ? runRaw : runFunction;
  return withShell(master.config, host, job.stopping, (shell) => run(master, shell, job)).then(
    (ending) => ({ ...ending, minion: host.id, jid: job.jid }),
    (error) => notSent(host.id, job.jid, error),
  );
}
