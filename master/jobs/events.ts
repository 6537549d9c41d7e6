// A job's events, with Salt's tags and fields.

import type { Reply } from "../../shared/functions/fleet.ts";
import { argumentList, maskAnswer } from "../../shared/functions/secrets.ts";
import { encodedOnce } from "../../shared/protocol/codec.ts";
import { listedIds } from "../../shared/targeting/target.ts";
import { str } from "../../shared/values/repr.ts";
import { type Data, isDict, toDict } from "../../shared/values/value.ts";
import type { Announcer } from "../bus/bus.ts";
import { type StoredJob, summaryOf } from "./records.ts";

type Fields = { readonly [key: string]: Data };

const describe = ({ jid, shown, user }: StoredJob): Fields => ({ jid, fun: shown.function, user });

const answer = ({ shown }: StoredJob, { value, status, retcode }: Reply): Fields => ({
  return: encodedOnce(maskAnswer(shown, value)),
  success: status === "succeeded",
  retcode,
});

export function announceJob(bus: Announcer, job: StoredJob, minions: readonly string[]): void {
  const { expression, type } = job.target;
  const sentTo = new Set(minions);
  const missing = type === "list" ? listedIds(expression).filter((id) => !sentTo.has(id)) : [];
  const fields = { tgt: expression, tgt_type: type, arg: argumentList(job.shown), minions, missing };
  bus.announce(`salt/job/${job.jid}/new`, { ...describe(job), ...fields }, undefined, job.user);
}

export function announceReply(bus: Announcer, job: StoredJob, reply: Reply, more: Fields = {}): void {
  const { minion, output } = reply;
  const metadata = summaryOf(job).extra?.get("metadata");
  const own = { cmd: "_return", id: minion, fun_args: argumentList(job.shown), out: output, metadata };
  // Not a spread: Node 20 makes new hidden classes each time that one is added to, 3 KB for every reply.
  const fields = Object.assign(describe(job), answer(job, reply), own, more);
  bus.announce(`salt/job/${job.jid}/ret/${minion}`, fields, minion, job.user);
  if (reply.retcode) announceFailedStates(bus, job, reply);
}

function announceFailedStates(bus: Announcer, job: StoredJob, { minion, value, retcode }: Reply): void {
  // A minion names the function of a job that it reports, and `x/ret/db1` would match a glob for another's events.
  const tag = `salt/job/${job.jid}/sub/${minion}/error/${job.shown.function.replaceAll("/", "_")}`;
  for (const [key, result] of isDict(value) ? value : []) {
    const parts = str(key).split("_|-");
    if (parts.length < 4 || !isDict(result) || result.get("result") !== false) continue;
    const fields = {
      ...describe(job),
      id: minion,
      retcode,
      success: false,
      return: `Error: ${parts[0]}.${parts.at(-1)}`,
    };
    bus.announce(tag, new Map([...result, ...toDict(fields)]), minion, job.user);
  }
}

/** The start of a runner or wheel function, or with `reply` its end. */
export function announceWork(bus: Announcer, kind: "runner" | "wheel", job: StoredJob, reply?: Reply): void {
  const tag = `salt/${kind === "runner" ? "run" : kind}/${job.jid}/${reply ? "ret" : "new"}`;
  bus.announce(
    tag,
    { ...describe(job), fun_args: argumentList(job.shown), ...(reply && answer(job, reply)) },
    undefined,
    job.user,
  );
}
