// Where Salt's job cache differs from what `salt-run jobs.*` prints here. Clients of the API read Salt's shapes.
import type { Call } from "../../../shared/functions/fleet.ts";
import { argumentList } from "../../../shared/functions/secrets.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, isDict, toDict, type Value } from "../../../shared/values/value.ts";
import { type Jobs, type NoSuchJob, ranOnMaster } from "../../jobs/jobs.ts";

const jidIn = ({ args, kwargs }: Call): string => str(kwargs.get("jid") ?? args[0] ?? "");

export const missingJob = (call: Call, { message }: NoSuchJob): Dict =>
  toDict(call.function === "jobs.list_job" ? { jid: jidIn(call), Error: message, Result: {} } : {});

/** Salt keeps the whole last event of a runner or wheel function as its return. Only what `answer` shows is wrapped. */
export async function withEvents(call: Call, answer: Value, jobs: Pick<Jobs, "find">): Promise<Value> {
  const isListing = call.function === "jobs.list_job";
  if (!isDict(answer) || !(isListing || call.function === "jobs.lookup_jid")) return answer;
  const returns = isListing ? answer.get("Result") : answer.has("outputter") ? answer.get("data") : answer;
  if (!isDict(returns) || returns.size !== 1) return answer;
  const job = await jobs.find(jidIn(call));
  const reply = job?.replies[0];
  if (!job || !reply || !ranOnMaster(job.call.function)) return answer;
  const { jid, user, call: made } = job;
  const success = reply.status === "succeeded";
  const event = (value: Value | undefined) =>
    toDict({ fun: made.function, jid, user, fun_args: argumentList(made), return: value, success });
  const shown = returns.get(reply.minion);
  if (!isListing) return new Map([[reply.minion, event(shown)]]);
  const result = isDict(shown) ? new Map(shown).set("return", event(shown.get("return"))) : null;
  return new Map(answer).set("Result", new Map([[reply.minion, result]]));
}
