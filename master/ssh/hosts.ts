// One job on many hosts of the roster, a limited number at a time. It needs no daemon, and tells one that is running.
import { setMaxListeners } from "node:events";
import type { Config } from "../../shared/config/config.ts";
import { messageOf } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Call, Reply, RunOptions, Target } from "../../shared/functions/fleet.ts";
import type { Dict } from "../../shared/values/value.ts";
import type * as jobs from "../control/jobs.control.ts";
import type { Control } from "../control/method.ts";
import type { Noted } from "../jobs/jobs.ts";
import { notSent, runOnHost } from "./host-job.ts";
import { type Host, Roster } from "./roster.ts";
import { sshOptions } from "./ssh.options.ts";

export interface HostsJob extends Pick<RunOptions, "stopping" | "onReply" | "once" | "timeoutSeconds"> {
  readonly jid: string;
  readonly call: Call;
  readonly target: Target;
  readonly ids: readonly string[];
  /** Asked only for a host whose job is to be sent now. */
  hostOf(id: string): Host | Promise<Host>;
  readonly extra?: Dict;
}

/** Gives the outcomes in the order of `items`. */
export async function inLanes<Item, T>(
  config: Config,
  items: readonly Item[],
  work: (item: Item) => Promise<T>,
): Promise<T[]> {
  const [queue, outcomes] = [items.entries(), [] as T[]];
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) outcomes[index] = await work(item);
  };
  const length = Math.min(items.length, Math.max(1, sshOptions.read(config).ssh_max_procs));
  await Promise.all(Array.from({ length }, lane));
  return outcomes;
}

export async function runOnHosts(
  master: WritingContext,
  daemon: Control | undefined,
  request: HostsJob,
): Promise<Reply[]> {
  const { jid, call, target, ids, extra, timeoutSeconds, stopping = master.job.stopping } = request;
  const { once = (_id, work) => work(), onReply } = request;
  const unheard = (error: unknown): void => master.log.warning(`Job ${jid} was not listed: ${messageOf(error)}`);
  setMaxListeners(0, stopping, master.job.signal);
  const job = { jid, call, target, user: master.job.user, extra };
  const note = async (news: Noted): Promise<void> =>
    daemon?.call<typeof jobs.note>("jobs.note", { job, news }).catch(unheard);
  await note({ minions: ids });

  async function send(id: string): Promise<Reply> {
    const host = await request.hostOf(id);
    const timeout = timeoutSeconds ? Math.ceil(timeoutSeconds) : host.timeout;
    return runOnHost(master, { ...host, timeout }, { jid, call, extra, stopping });
  }

  return inLanes(master.config, ids, async (id) => {
    let isNew = false;
    const reply = await once(id, () => {
      isNew = true;
      return send(id).catch((error) => notSent(id, jid, error));
    });
    if (isNew || reply.status === "lost") await note({ reply });
    onReply?.(reply);
    return reply;
  });
}

export interface RosterFleet {
  resolve(target: Target): Promise<string[]>;
  run(job: Omit<HostsJob, "hostOf">): Promise<Reply[]>;
}

/** The roster, for steps. It is read only when it is needed, so a replay of finished work does not depend on it. */
export function rosterFleet(master: WritingContext, daemon: Control): RosterFleet {
  let reading: Promise<Roster> | undefined;
  const roster = (): Promise<Roster> => (reading ??= Roster.read(master));
  return {
    resolve: async (target) => (await roster()).match(target).map(({ id }) => id),
    run: (job) => runOnHosts(master, daemon, { ...job, hostOf: async (id) => (await roster()).host(id) }),
  };
}
