import { parseCallArguments, typeWord } from "../../../shared/cli/arguments.ts";
import { anyValue, number, optional, text, unsupported } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Call, Reply } from "../../../shared/functions/fleet.ts";
import { defineFunction, type FunctionDefinition, withStatus } from "../../../shared/functions/function.ts";
import { asList, type Data, type Dict, type Value } from "../../../shared/values/value.ts";
import { askPeers, publishCall, RefusedError } from "./publish.ts";

const fun = text("The function.");
const arg = optional(anyValue("Its argument, or a list of them. `name=value` is a keyword argument."));
const timeout = optional(number("Seconds to wait for answers."), 5);

function callOf(name: string, given: Value | undefined): Call {
  const kwargs: Dict = new Map();
  const isWrittenList = typeof given === "string" && given.startsWith("[");
  const args = asList(isWrittenList ? typeWord(given) : given).flatMap((item) => {
    if (typeof item !== "string") return [item];
    const parsed = parseCallArguments([item]);
    for (const [key, value] of parsed.kwargs) kwargs.set(key, value);
    return parsed.args;
  });
  return { function: name, args, kwargs };
}

/** Templates count on an empty answer where publishing is closed, so the reason goes to the log. */
function emptyIfRefused(error: unknown, { log }: Context): Data {
  if (!(error instanceof RefusedError)) throw error;
  log.error(error.message);
  return {};
}

const publishArguments = {
  tgt: anyValue("The target."),
  fun,
  arg,
  tgt_type: optional(text("The target's type. Pillar values match exactly."), "glob"),
  returner: optional(text("Returners for the job.")),
  timeout,
  via_master: unsupported("a minion is connected to one master at a time."),
};

const publishing = (summary: string, show: (reply: Reply) => Data): FunctionDefinition<typeof publishArguments> => ({
  summary,
  notes: "The master's option `peer` must allow it. A refusal, and a minion that does not answer, are logged.",
  args: publishArguments,
  aliases: { expr_form: "tgt_type" },
  run: ({ fun: name, arg: given, ...rest }, context) =>
    publishCall(context, { ...rest, ...callOf(name, given) }).then(
      (replies) => new Map(replies.map((reply) => [reply.minion, show(reply)])),
      (error) => emptyIfRefused(error, context),
    ),
});

export const publish = publishing("Run a function on other minions, and give each one's value.", ({ value }) => value);

export const full_data = publishing(
  "Run a function on other minions, and give each one's value as `ret` and its outputter as `out`.",
  ({ value, output }) => ({ ret: value, out: output }),
);

export const runner = defineFunction({
  summary: "Call a runner on the master.",
  notes: "The master's option `peer_run` must allow it. A refusal is logged.",
  args: { fun, arg, timeout },
  run: (args, context) =>
    askPeers(context, "runner", { ...callOf(args.fun, args.arg), timeout: args.timeout }).then(
      (answer) => withStatus(answer.get("value"), Number(answer.get("retcode"))),
      (error) => emptyIfRefused(error, context),
    ),
});
