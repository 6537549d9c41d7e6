// The clients that send a job to minions.
import { ArgumentError } from "../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  dict,
  either,
  flag,
  kind,
  listOf,
  number,
  optional,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { Call, Reply } from "../../../shared/functions/fleet.ts";
import { callOf } from "../../../shared/steps/calls.ts";
import { silent } from "../../../shared/steps/causes.ts";
import { asList, type Data, type Dict, toDict, truthy, type Value } from "../../../shared/values/value.ts";
import { NotSignedIn } from "../../access/access.ts";
import { reachOf } from "../../access/reach.ts";
import { batchSize, chooseMinions, type FanOut, fanOut } from "../../jobs/fan-out.ts";
import { returnOf } from "../../jobs/silence.ts";
import type { Client, Doer } from "./client.ts";

const JOB = {
  tgt: anyValue(),
  fun: either(text(), listOf(text())),
  arg: optional(anyValue()),
  kwarg: optional(dict()),
  tgt_type: optional(text(), "glob"),
  delimiter: optional(text()),
  timeout: optional(number()),
  ret: optional(text()),
  ret_config: optional(text()),
  ret_kwargs: optional(dict()),
  metadata: optional(anyValue()),
  jid: unsupported("the master gives each job its id."),
  gather_job_timeout: unsupported("set the master's option of that name, or give timeout."),
  batch: unsupported("use the client local_batch."),
  full_return: optional(flag(), false),
};

const BATCH = {
  ...JOB,
  batch: optional(text(), "10%"),
  batch_wait: optional(number()),
  failhard: optional(flag(), false),
};

const count = kind("a whole number above 0", (value) =>
  /^[1-9]\d*$/.test(String(value)) ? Number(value) : undefined,
)();

const SUBSET = { ...JOB, subset: optional(count, 3) };
const aliases = { expr_form: "tgt_type", sub: "subset" };

type Job = Omit<Bound<typeof JOB>, "batch">;
type Request = Omit<FanOut, "user">;

function callsOf({ fun, arg, kwarg }: Job): Call[] {
  if (typeof fun === "string") return [callOf(fun, arg, kwarg)];
  const lists = asList(arg);
  if (!fun.length || kwarg?.size || (lists.length && lists.length !== fun.length)) {
    throw new ArgumentError("A list of functions takes in 'arg' one list for each, and no 'kwarg'.");
  }
  return fun.map((name, index) => callOf(name, lists[index]));
}

function requestOf(job: Job): Request {
  const { tgt: expression, tgt_type: type, delimiter, ret, ret_config, ret_kwargs, metadata } = job;
  const extra = toDict({ ret: ret || undefined, ret_config, ret_kwargs, metadata: metadata ?? undefined });
  const target = { expression, type, delimiter };
  return {
    calls: callsOf(job),
    target,
    timeoutSeconds: job.timeout || undefined,
    extra: extra.size ? extra : undefined,
  };
}

/** The replies in the order of their coming. It goes on if the client leaves, and not if its session ends. */
async function run(request: Request, { principal, master }: Doer): Promise<Reply[]> {
  const reach = reachOf(principal, request.calls, master);
  const whole = { ...request, user: principal.name };
  const chosen = await chooseMinions(reach, whole);
  const replies: Reply[] = [];
  const done = new AbortController();
  const watcher = { signal: principal.whileValid(done.signal), onReply: (reply: Reply) => void replies.push(reply) };
  try {
    const { length: unsent } = await fanOut(reach, whole, chosen, watcher);
    if (!unsent || !watcher.signal.aborted) return replies;
    const count = `${unsent} of ${chosen.minions.length} minions`;
    throw new NotSignedIn(`The session ended, or its permissions changed, so ${count} were not sent the job.`);
  } finally {
    done.abort();
  }
}

/** Salt gives False for a minion that was sent the job and did not answer, and its clients look for that. */
function shown(reply: Reply, { full_return }: Job): [string, Data] {
  const { minion, jid, retcode, output } = reply;
  if (silent(reply) && jid) return [minion, false];
  return [minion, full_return ? { ret: returnOf(reply), out: output, retcode, jid } : returnOf(reply)];
}

function atOnce(job: Job, subset?: number): ReturnType<Client> {
  const request = { ...requestOf(job), subset };
  return async (doer) => [new Map((await run(request, doer)).map((reply) => shown(reply, job)))];
}

/** Salt takes any empty value of these for none. PHP and Lua write an empty mapping as `[]`, and templates leave `""`. */
const MAY_BE_BLANK: readonly Value[] = ["kwarg", "timeout", "raw"];

function read<Table extends typeof JOB | typeof BATCH>(name: string, args: Table, low: Dict): Bound<Table> {
  const given = [...low].filter(([key, value]) => truthy(value) || !MAY_BE_BLANK.includes(key));
  return bind(name, { args, aliases }, [], new Map(given));
}

export const local: Client = (low) => atOnce(read("local", JOB, low));

export const local_subset: Client = (low) => {
  const job = read("local_subset", SUBSET, low);
  return atOnce(job, job.subset);
};

export const local_batch: Client = (low) => {
  const job = read("local_batch", BATCH, low);
  const request = { ...requestOf(job), batch: job.batch, batchWaitSeconds: job.batch_wait, failhard: job.failhard };
  batchSize(job.batch, 1);
  return async (doer) => (await run(request, doer)).map((reply) => new Map([shown(reply, job)]));
};

export const local_async: Client = (low) => {
  const { calls, ...request } = requestOf(read("local_async", JOB, low));
  const [call, another] = calls;
  if (!call || another) throw new ArgumentError("local_async takes one function: each is a job with an id of its own.");
  return async ({ principal }) => {
    const { jid, minions } = await principal.publish({ ...request, call });
    return [minions.length ? { jid, minions } : {}];
  };
};
