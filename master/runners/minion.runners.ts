import { UserError } from "../../shared/errors.ts";
import { hashFile } from "../../shared/files/hash.ts";
import { parseSaltUrl } from "../../shared/files/url.ts";
import { type Bound, optional, text } from "../../shared/functions/args.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { minionBinary } from "../../shared/host/executable.ts";
import { UPGRADE_ARGS, upgradeTag } from "../../shared/protocol/upgrade.ts";
import { lookup } from "../../shared/values/path.ts";
import { str } from "../../shared/values/repr.ts";
import { toDict, type Value } from "../../shared/values/value.ts";
import { binaryOptions } from "../binary.options.ts";
import { batchSize } from "../jobs/fan-out.ts";
import { defineRunner, type RunnerContext } from "../services.ts";
import { minionsOf, TGT, TGT_TYPE, targetOf } from "./common.ts";

const ARGS = {
  tgt: TGT,
  tgt_type: TGT_TYPE,
  batch: optional(text("How many minions at a time: a number, or a percentage."), "10%"),
  ...UPGRADE_ARGS,
};

/** Beyond `connect_timeout`: for the old daemon to stop, and after a rollback to connect again. */
const COMING_BACK_SECONDS = 120;

type Args = Bound<typeof ARGS>;
interface Verdict {
  readonly status: "upgraded" | "current" | "outdated" | "failed";
  readonly comment: string;
}

const field = (value: Value, path: string): string => str(lookup(value, path) ?? "");

/** Taken once, so that a file that is replaced on the way cannot split the fleet. */
async function hashOfOffer({ source }: Args, { config, files }: RunnerContext): Promise<string> {
  if (source === undefined) return hashFile(minionBinary(binaryOptions.read(config).minion_binary));
  const url = parseSaltUrl(source);
  const served = url && (await files.stat(url.path, url.saltenv ?? "base"));
  if (!served) throw new UserError(`The source must be a salt:// file that the master serves, and ${source} is not.`);
  return served.sha256;
}

async function send(minions: readonly string[], args: Args, { jobs, user }: RunnerContext): Promise<Reply[]> {
  const { source, sha256, connect_timeout, test } = args;
  const call = { function: "minion.upgrade", args: [], kwargs: toDict({ source, sha256, connect_timeout, test }) };
  return (await jobs.publish({ call, target: targetOf(args), minions, user, patient: true })).wait();
}

/** Waits for the minion's word on how it ended, and then has the new binary prove itself with a job. */
async function cameBack({ minion, jid }: Reply, after: number, args: Args, context: RunnerContext): Promise<Verdict> {
  const seconds = args.connect_timeout + COMING_BACK_SECONDS;
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const events = context.bus.follow({ after, tag: upgradeTag(minion) }, AbortSignal.any([limit, context.signal]));
  for await (const { sender, data } of events) {
    if (sender !== minion || field(data, "data:jid") !== jid) continue;
    const comment = field(data, "data:comment");
    if (lookup(data, "data:result") !== true) return { status: "failed", comment };
    const [proof] = await send([minion], { ...args, test: true }, context);
    if (proof && field(proof.value, "status") === "current") return { status: "upgraded", comment };
    return { status: "failed", comment: `It is installed, but did not pass the check: ${str(proof?.value ?? null)}` };
  }
  if (!limit.aborted) context.signal.throwIfAborted();
  return { status: "failed", comment: `It did not come back within ${seconds} s. Its log may say why.` };
}

async function verdictOn(reply: Reply, after: number, args: Args, context: RunnerContext): Promise<Verdict> {
  const status = reply.status === "succeeded" ? field(reply.value, "status") : undefined;
  if (status === "staged") return cameBack(reply, after, args, context);
  if (status === "current" || status === "outdated") return { status, comment: field(reply.value, "comment") };
  return { status: "failed", comment: str(reply.value).replace(/^ERROR: /, "") };
}

export const upgrade = defineRunner({
  summary: "Upgrade single-file minions a batch at a time. It waits for each to come back, and stops at a failure.",
  notes:
    "Minions that are not connected are passed over, and make the status 1. Run it again to go on where it stopped.",
  effect: "idempotent",
  args: ARGS,
  async run(given, context) {
    const all = await minionsOf(context, given);
    if (!all.length) throw new UserError("No minion matches the target.");
    const sha256 = await hashOfOffer(given, context);
    if (given.sha256 !== undefined && given.sha256.toLowerCase() !== sha256) {
      throw new UserError(`The new binary has the SHA-256 ${sha256}, not ${given.sha256}.`);
    }
    const args = { ...given, sha256 };
    const having = (connected: boolean): string[] =>
      all.filter((one) => one.connected === connected).map(({ id }) => id);
    const [waiting, away] = [having(true), having(false)];
    const size = batchSize(args.batch, waiting.length);
    const done = { upgraded: [] as string[], current: [] as string[], outdated: [] as string[] };
    const failed = new Map<string, string>();
    while (waiting.length && (args.test || !failed.size)) {
      context.signal.throwIfAborted();
      const after = context.bus.cursor();
      const settle = async (reply: Reply): Promise<void> => {
        const { status, comment } = await verdictOn(reply, after, args, context);
        if (status === "failed") failed.set(reply.minion, comment);
        else done[status].push(reply.minion);
        await context.progress(`${reply.minion}: ${status}. ${comment}`);
      };
      await Promise.all((await send(waiting.splice(0, size), args, context)).map(settle));
    }
    const lists = Object.entries({ ...done, not_connected: away, not_tried: waiting }).filter(([, ids]) => ids.length);
    const sorted = Object.fromEntries(lists.map(([name, ids]) => [name, ids.sort()]));
    return withStatus({ sha256, ...sorted, ...(failed.size ? { failed } : {}) }, failed.size || away.length ? 1 : 0);
  },
});
