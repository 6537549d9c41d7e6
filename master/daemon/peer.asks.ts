// Jobs that minions start. Nothing is allowed but what the options `peer` and `peer_run` list.

import { UserError } from "../../shared/errors.ts";
import { anyValue, dict, listOf, number, optional, text } from "../../shared/functions/args.ts";
import type { Reply } from "../../shared/functions/fleet.ts";
import { sleepUntil } from "../../shared/functions/journal.ts";
import { peerUser } from "../../shared/protocol/peer-user.ts";
import { withExactPillar } from "../../shared/targeting/target.ts";
import { compileRegex } from "../../shared/values/regex.ts";
import { toDict } from "../../shared/values/value.ts";
import { defineAsk, type Master } from "../services.ts";
import { peerOptions } from "./peer.options.ts";

type Asking = Master & { readonly minion: string };

const callArguments = {
  function: text("The function."),
  args: optional(listOf(anyValue(), "Its positional arguments."), []),
  kwargs: optional(dict("Its keyword arguments."), new Map()),
  timeout: number("Seconds to wait for an answer."),
};

const matches = (pattern: string, name: string): boolean => compileRegex(pattern).fullmatch(name) !== null;

const rulesFor = <T>(table: ReadonlyMap<string, T[]>, minion: string): T[] =>
  [...table].flatMap(([pattern, rules]) => (matches(pattern, minion) ? rules : []));

function refusal({ log, minion }: Asking, option: string, what: string): { refused: string } {
  log.warning(`${minion} asked to run ${JSON.stringify(what)}, which the option '${option}' does not allow.`);
  return { refused: `The master's option '${option}' does not let ${minion} run ${what}.` };
}

/** The targets on which the asking minion may run a function. */
function scopesOf({ config, minion }: Asking, name: string): string[] {
  if (!/^\w+\.\w+$/.test(name) || name.startsWith("publish.")) return [];
  return rulesFor(peerOptions.read(config).peer, minion)
    .flatMap((rule): [string, string[]][] => (typeof rule === "string" ? [["*", [rule]]] : [...rule]))
    .flatMap(([scope, patterns]) => (patterns.some((pattern) => matches(pattern, name)) ? scope : []));
}

/** Undefined if the time comes first. The work goes on. */
async function within<T>(seconds: number, work: Promise<T>): Promise<T | undefined> {
  const over = new AbortController();
  try {
    return await Promise.race([work, sleepUntil(Date.now() + seconds * 1000, over.signal).then(() => undefined)]);
  } finally {
    over.abort();
  }
}

export const publish = defineAsk({
  summary: "Run a function on other minions, and give their ids and the replies that come in time.",
  args: {
    ...callArguments,
    tgt: anyValue("The target."),
    tgt_type: text("Its type."),
    returner: optional(text("Returners for the job.")),
  },
  async run({ tgt, tgt_type, returner, timeout, ...call }, asking) {
    const scopes = scopesOf(asking, call.function);
    if (!scopes.length) return refusal(asking, "peer", call.function);
    if (tgt_type === "pillar_pcre") throw new UserError("A minion can target by pillar only with exact values.");
    const target = withExactPillar({ expression: tgt, type: tgt_type });
    const minions = await asking.minions.resolve(target, asking.minion);
    const inScope = await Promise.all(
      scopes.map((expression) => asking.minions.resolve({ expression, type: "compound" })),
    );
    const allowed = new Set(inScope.flat());
    if (!minions.every((id) => allowed.has(id)))
      return refusal(asking, "peer", `${call.function} on all of that target`);
    const extra = returner ? toDict({ ret: returner }) : undefined;
    const user = peerUser(asking.minion);
    const job = await asking.jobs.publish({ call, target, minions, user, timeoutSeconds: timeout, extra });
    const replies: Reply[] = [];
    await within(
      timeout,
      job.wait((reply) => replies.push(reply)),
    );
    return { minions, replies: replies.map((reply) => ({ ...reply })) };
  },
});

export const runner = defineAsk({
  summary: "Call a runner, and give its value.",
  args: callArguments,
  async run({ timeout, ...call }, asking) {
    const patterns = rulesFor(peerOptions.read(asking.config).peer_run, asking.minion);
    if (!patterns.some((pattern) => matches(pattern, call.function))) return refusal(asking, "peer_run", call.function);
    const outcome = await within(timeout, asking.runner(call, { user: peerUser(asking.minion) }));
    if (!outcome) throw new UserError(`The runner ${call.function} did not end within ${timeout} s, and goes on.`);
    return { value: outcome.value, retcode: outcome.retcode };
  },
});
