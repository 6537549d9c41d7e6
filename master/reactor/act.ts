// Starts one action of a reaction, or attaches to what an earlier life of the master started under the same id.

import { functions } from "../../minion/entry.ts";
import { assign } from "../../shared/functions/bind.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { maskCall } from "../../shared/functions/secrets.ts";
import { brief, causeOf, failedStates } from "../../shared/steps/causes.ts";
import { outcomeFailed } from "../../shared/steps/on-master.ts";
import { orchestrations } from "../../shared/steps/orchestrations.ts";
import { str } from "../../shared/values/repr.ts";
import { isDict } from "../../shared/values/value.ts";
import { runsOf } from "../runs/runs.ts";
import type { Master, RunnerDefinition } from "../services.ts";
import type { Action, Ending } from "./reaction.ts";

const MOST_CAUSES = 5;

export interface Acting {
  readonly master: Master;
  readonly user: string;
  /** False if an earlier life of the master had come as far as starting it. */
  readonly isFirst: boolean;
}

/** Waits for the end of what has been started. */
export type Wait = () => Promise<Ending>;

export const isRun = ({ kind, call }: Pick<Action, "kind" | "call">): boolean =>
  kind === "runner" && orchestrations.has(call.function);

function endingOf(outcome: Outcome): Ending {
  if (!outcomeFailed(outcome)) return { status: "succeeded" };
  const { value } = outcome;
  const byMaster = isDict(value) && value.has("outputter") ? value.get("data") : undefined;
  const [results = value] = isDict(byMaster) ? byMaster.values() : [];
  return { status: "failed", comment: failedStates(results) ?? brief(results) };
}

async function startJob(action: Action & { kind: "local" }, { master, user }: Acting): Promise<Wait> {
  const { jid, call, target, timeoutSeconds, extra } = action;
  const job = await master.jobs.publish({ jid, call, target, timeoutSeconds, extra, user, patient: true });
  return async () => {
    const replies = await job.wait();
    if (!replies.length) return { status: "failed", comment: `No minion matches '${str(target.expression)}'.` };
    const bad = replies.filter((reply) => causeOf(reply));
    const tally = `${replies.length - bad.length}/${replies.length} minions succeeded.`;
    const causes = bad.slice(0, MOST_CAUSES).map((reply) => `${reply.minion}: ${causeOf(reply)}`);
    const status = bad.some((reply) => reply.status === "lost") ? "lost" : bad.length ? "failed" : "succeeded";
    return { status, comment: [tally, ...causes].join(" ") };
  };
}

async function startRun({ jid: id, call }: Action, { master, user, isFirst }: Acting): Promise<Wait> {
  const runs = runsOf(master);
  if (isFirst || !(await runs.has(id))) await runs.start({ id, call, user });
  return async () => endingOf(await runs.outcome(id));
}

/** As in a state, the ID stands for a `name` that is needed and not given. */
function withName({ id, call }: Action, definition: RunnerDefinition): Call {
  const isNeeded = definition.args.name?.role === "required" && !assign(definition, call.args, call.kwargs).has("name");
  return isNeeded ? { ...call, kwargs: new Map(call.kwargs).set("name", id) } : call;
}

/** Work in the daemon or its workers ends with the daemon, so there is nothing to attach to. */
async function startHere(action: Action, { master, user, isFirst }: Acting): Promise<Wait> {
  const { kind, jid, call } = action;
  const definition =
    kind === "caller" ? undefined : await master[kind === "wheel" ? "wheels" : "runners"].get(call.function);
  const [earlier] = (isFirst ? undefined : await master.jobs.find(jid))?.replies ?? [];
  if (earlier) return async () => endingOf(earlier);
  if (!isFirst && (definition?.effect ?? "writes") === "writes") {
    const comment = "The master stopped while it ran. It may or may not have had its effect, and was not repeated.";
    return async () => ({ status: "lost", comment });
  }
  const caller = { jid, user };
  if (definition)
    return () => master[kind === "wheel" ? "wheel" : "runner"](withName(action, definition), caller).then(endingOf);
  const shown = maskCall(call, await functions.find(call.function));
  const listed = { ...shown, function: "salt.cmd", args: [call.function, ...shown.args] };
  return () =>
    master.jobs.record("runner", { ...caller, call: listed }, () => master.execute(call, caller)).then(endingOf);
}

export function startAction(action: Action, acting: Acting): Promise<Wait> {
  if (action.kind === "local") return startJob(action, acting);
  return isRun(action) ? startRun(action, acting) : startHere(action, acting);
}
