// One command of an operator's on many minions: all at once or in a sliding window, one function or several in turn.
import { randomInt } from "node:crypto";
import { UserError } from "../../shared/errors.ts";
import type { Call, Reply, Target } from "../../shared/functions/fleet.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { answered } from "../../shared/steps/causes.ts";
import { listedIds } from "../../shared/targeting/target.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Master } from "../services.ts";

export interface FanOut {
  /** Several are a job each, and a minion's reply maps each function to its value. */
  readonly calls: readonly Call[];
  readonly target: Target;
  readonly user: string;
  readonly timeoutSeconds?: number;
  readonly extra?: Dict;
  /** Run on this many of the minions, chosen by chance. */
  readonly subset?: number;
  /** A number of minions, or a percentage such as `10%`. */
  readonly batch?: string;
  /** The batch holds only for this many minions or more. */
  readonly batchFrom?: number;
  readonly batchWaitSeconds?: number;
  readonly failhard?: boolean;
}

/** The master, or as much of it as one user may reach. */
export interface Reach extends Pick<Master, "stopping"> {
  readonly minions: Pick<Master["minions"], "resolve" | "list">;
  readonly jobs: Pick<Master["jobs"], "publish">;
}

export interface Chosen {
  readonly minions: readonly string[];
  /** Named by a list, but with no accepted key. */
  readonly unknown: readonly string[];
}

export interface Watcher {
  /** Once aborted, no further job starts. */
  readonly signal: AbortSignal;
  onJob?(jid: string, minions: readonly string[]): void;
  onReply(reply: Reply): void;
}

/** How many of `total` minions a batch such as `3` or `10%` is. */
export function batchSize(batch: string, total: number): number {
  const [, count, percent = "0"] = /^(?:(\d+)|%?(\d+(?:\.\d+)?)%?)$/.exec(batch.trim()) ?? [];
  if (!Number(count ?? percent)) {
    throw new UserError(`The batch size must be a number of minions or a percentage, above 0; not '${batch}'.`);
  }
  return count ? Number(count) : Math.max(1, Math.floor((Number(percent) * total) / 100));
}

function windowOf({ batch, batchFrom = 0 }: FanOut, total: number): number {
  const size = batch === undefined ? total : batchSize(batch, total);
  return total < batchFrom ? total : size;
}

/** Those that are away are drawn only when too few are connected. */
async function drawSubset(master: Reach, ids: readonly string[], size: number): Promise<string[]> {
  const connected = new Set((await master.minions.list()).filter((one) => one.connected).map(({ id }) => id));
  const lots = ids.map((id) => ({ id, lot: randomInt(2 ** 32) + (connected.has(id) ? 0 : 2 ** 32) }));
  const drawn = lots.sort((a, b) => a.lot - b.lot).slice(0, size);
  return drawn.map(({ id }) => id).sort();
}

export async function chooseMinions(master: Reach, request: FanOut): Promise<Chosen> {
  const { target, subset } = request;
  const minions = await master.minions.resolve(target);
  windowOf(request, minions.length);
  if (subset) return { minions: await drawSubset(master, minions, subset), unknown: [] };
  const known = new Set(minions);
  const listed = target.type === "list" && minions.length ? new Set(listedIds(target.expression)) : [];
  return { minions, unknown: [...listed].filter((id) => id && !known.has(id)) };
}

/** A minion that gives no answer to one function is not sent the next. */
async function runCalls(master: Reach, request: FanOut, minions: readonly string[], watcher: Watcher): Promise<void> {
  const { calls, target, user, timeoutSeconds, extra } = request;
  const going = new Map(minions.map((id) => [id, { values: new Map() as Dict, retcode: 0 }]));
  for (const [position, call] of calls.entries()) {
    if (!going.size) return;
    const job = await master.jobs.publish({ call, target, minions: [...going.keys()], user, timeoutSeconds, extra });
    watcher.onJob?.(job.jid, job.minions);
    await job.wait((reply) => {
      const soFar = going.get(reply.minion);
      if (calls.length === 1 || !soFar || !answered(reply)) {
        going.delete(reply.minion);
        return watcher.onReply(reply);
      }
      soFar.values.set(call.function, reply.value);
      soFar.retcode ||= reply.retcode || Number(reply.status === "failed");
      if (position < calls.length - 1) return;
      const { values: value, retcode } = soFar;
      watcher.onReply({ ...reply, value, retcode, output: undefined, status: retcode ? "failed" : "succeeded" });
    });
  }
}

/** Gives the minions that were never sent the job. */
export async function fanOut(master: Reach, request: FanOut, chosen: Chosen, watcher: Watcher): Promise<string[]> {
  for (const minion of chosen.unknown) {
    watcher.onReply({ minion, jid: "", status: "unreachable", retcode: 1, value: "It has no accepted key." });
  }
  const waiting = [...chosen.minions];
  const window = windowOf(request, waiting.length);
  const halt = new AbortController();
  const [stop, causes, end] = [halt.signal, [watcher.signal, master.stopping], () => halt.abort()];
  // Node 20's AbortSignal.any would leave a trace of every command on the master's own signal.
  for (const cause of causes) cause.addEventListener("abort", end);
  if (causes.some(({ aborted }) => aborted)) end();
  const onReply = (reply: Reply): void => {
    if (request.failhard && reply.status !== "succeeded") halt.abort();
    watcher.onReply(reply);
  };
  const lane = async (size: number): Promise<void> => {
    while (waiting.length && !stop.aborted) {
      await runCalls(master, request, waiting.splice(0, size), { ...watcher, onReply });
      if (waiting.length) await sleepUntil(Date.now() + (request.batchWaitSeconds ?? 0) * 1000, stop);
    }
  };
  const lanes = window < waiting.length ? Array.from({ length: window }, () => lane(1)) : [lane(window)];
  await Promise.all(lanes).finally(() => {
    end();
    for (const cause of causes) cause.removeEventListener("abort", end);
  });
  return waiting;
}
