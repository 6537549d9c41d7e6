// The clients that call a runner or a wheel function.
import { splitKeyword, typeWord } from "../../../shared/cli/arguments.ts";
import { UnknownFunctionError, UserError } from "../../../shared/errors.ts";
import { anyValue, dict, flag, keywords, number, optional, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { Outcome } from "../../../shared/functions/call.ts";
import type { Call } from "../../../shared/functions/fleet.ts";
import { sleepUntil } from "../../../shared/functions/journal.ts";
import { argumentList, maskCall } from "../../../shared/functions/secrets.ts";
import { callOf } from "../../../shared/steps/calls.ts";
import { asList, type Data, type Dict } from "../../../shared/values/value.ts";
import { NotAllowed, NotSignedIn, type Side } from "../../access/access.ts";
import { stampOf } from "../../bus/stored-bus.ts";
import { NoSuchJob } from "../../jobs/jobs.ts";
import { HttpError } from "../errors.ts";
import type { Client, Doer } from "./client.ts";
import { missingJob, withEvents } from "./job-cache.ts";

const CALL = {
  fun: text(),
  arg: optional(anyValue()),
  kwarg: optional(dict()),
  full_return: optional(flag(), false),
  more: keywords(""),
};

/** Here `timeout` is how long the client waits, and no argument of the runner's. */
const AWAITED_RUNNER = { ...CALL, timeout: optional(number()) };

/** pepper sends positional arguments as `args`. */
const aliases = { args: "arg" };

const tagOf = (side: Side, jid: string): string => `salt/${side === "runner" ? "run" : side}/${jid}`;

/** Words are typed as on the command line, and any other key of the lowstate is a keyword argument. */
function read(side: Side, low: Dict): Call {
  const { fun, arg, kwarg, more } = bind(side, { args: CALL, aliases }, [], low);
  const typed = asList(arg).map((item) => (typeof item === "string" && !splitKeyword(item) ? typeWord(item) : item));
  return callOf(fun, typed, kwarg, more);
}

/** Finding a custom runner loads it, which only one who may call it should cause. */
const definitionOf = async (side: Side, call: Call, { principal, master }: Doer) =>
  principal.may(side, call.function) ? master[`${side}s`].get(call.function) : undefined;

/** SaltGUI gives `match` to every wheel function. */
async function wheelCall(call: Call, doer: Doer): Promise<Call> {
  const definition = await definitionOf("wheel", call, doer);
  if (!definition || "match" in definition.args) return call;
  return { ...call, kwargs: new Map([...call.kwargs].filter(([name]) => name !== "match")) };
}

/** As in Salt, a function that fails is still answered with 200, and a job that is not there has a shape. */
function asOutcome(side: Side, call: Call, error: unknown): Outcome {
  const refused = [NotAllowed, NotSignedIn, UnknownFunctionError].some((refusal) => error instanceof refusal);
  if (refused || !(error instanceof UserError)) throw error;
  if (error instanceof NoSuchJob) return { value: missingJob(call, error), retcode: 1 };
  return { value: `Exception occurred in ${side} ${call.function}: ${error.message}`, retcode: 1 };
}

interface Finished extends Outcome {
  readonly jid: string;
}

/** What only reads ends when its client leaves. Anything else goes on, as it does in Salt. */
async function finish(side: Side, call: Call, doer: Doer): Promise<Finished> {
  const { principal, master, gone } = doer;
  const signal = (await definitionOf(side, call, doer))?.effect === "reads" ? gone : undefined;
  const jid = master.jobs.newJid();
  const outcome = principal.call(side, call, { jid, signal });
  return { jid, ...(await outcome.catch((error) => asOutcome(side, call, error))) };
}

async function finishWithin(seconds: number, call: Call, { principal }: Doer): Promise<Finished> {
  const { jid, outcome } = await principal.begin("runner", call);
  const done = new AbortController();
  const first = await Promise.race([
    outcome.catch((error) => asOutcome("runner", call, error)),
    sleepUntil(Date.now() + seconds * 1000, done.signal).then(() => undefined),
  ]).finally(() => done.abort());
  if (!first) throw new HttpError(504, `The runner has not ended after ${seconds} s. It goes on as the job ${jid}.`);
  return { jid, ...first };
}

const eventOf = (side: Side, call: Call, { principal }: Doer, { jid, value, retcode }: Finished) => ({
  fun: `${side}.${call.function}`,
  jid,
  user: principal.name,
  _stamp: stampOf(Date.now()),
  return: value,
  success: retcode === 0,
});

export const runner: Client = (low) => {
  const { timeout, full_return } = bind("runner", { args: AWAITED_RUNNER, aliases }, [], low);
  const call = read("runner", new Map([...low].filter(([name]) => name !== "timeout")));
  return async (doer): Promise<Data[]> => {
    const finished = await (timeout ? finishWithin(timeout, call, doer) : finish("runner", call, doer));
    const value = await withEvents(call, finished.value, doer.master.jobs);
    if (!full_return) return [value];
    const fun_args = argumentList(maskCall(call, await definitionOf("runner", call, doer)));
    const data = { ...eventOf("runner", call, doer, { ...finished, value }), fun_args };
    return [{ data, tag: `${tagOf("runner", finished.jid)}/ret` }];
  };
};

export const wheel: Client = (low) => {
  const given = read("wheel", low);
  return async (doer) => {
    const call = await wheelCall(given, doer);
    const finished = await finish("wheel", call, doer);
    const tag = tagOf("wheel", finished.jid);
    return [{ tag, data: { ...eventOf("wheel", call, doer, finished), tag } }];
  };
};

function inBackground(side: Side): Client {
  return (low) => {
    const given = read(side, low);
    return async (doer) => {
      const call = side === "wheel" ? await wheelCall(given, doer) : given;
      // Else the client would get the id of a job that never comes to be.
      await definitionOf(side, call, doer);
      const { jid } = await doer.principal.begin(side, call);
      return [{ tag: tagOf(side, jid), jid }];
    };
  };
}

export const runner_async = inBackground("runner");
export const wheel_async = inBackground("wheel");
