import { UserError } from "../errors.ts";
import { anyValue, type Bound, dict, flag, optional, text } from "../functions/args.ts";
import { call } from "../functions/call.ts";
import type { Reply } from "../functions/fleet.ts";
import { journalOf } from "../functions/journal.ts";
import { queuesByDefault } from "../functions/reacting.ts";
import { change, deferred, defineState, failed, type Report, type StateContext } from "../functions/state.ts";
import { truthy } from "../values/value.ts";
import { minionCall } from "./calls.ts";
import { brief, causeOf, hasChanges, stateRunCause } from "./causes.ts";
import { describeTarget, listed, MINION_ARGS, returnsOf, runOnMinions, targetOf } from "./on-minions.ts";
import { stateCall, WHAT_TO_APPLY } from "./state-call.ts";

const STATE_ARGS = {
  name: text("A name for the step."),
  ...MINION_ARGS,
  ...WHAT_TO_APPLY,
  test: optional(flag("True makes it a dry run; False overrides a minion's own `test` option.")),
  queue: optional(
    flag(
      "Wait for a state run that is under way on the minion, in place of failing. Default: only in a run that a reaction started.",
    ),
  ),
  concurrent: optional(flag("Run beside a state run that is under way on the minion."), false),
};

type StateArgs = Bound<typeof STATE_ARGS>;

async function applyStates(args: StateArgs, context: StateContext, test: boolean | undefined): Promise<Report> {
  const { verdicts, succeeded, troubles, jid } = await runOnMinions(
    context,
    args,
    stateCall({ ...args, queue: args.queue ?? queuesByDefault(context.job, args.concurrent) }, test),
    stateRunCause,
  );
  const shown = verdicts.filter(({ cause, value }) => cause || hasChanges(value));
  const changed = shown.filter(({ cause }) => !cause);
  const steady = verdicts.filter(({ cause, value }) => !cause && !hasChanges(value));
  const good = succeeded && (verdicts.length > 0 || !args.expect_minions);
  const comment = [
    ...troubles,
    changed.length ? `${test ? "Would change" : "Changed"}: ${listed(changed)}` : [],
    steady.length ? `Nothing to change: ${listed(steady)}` : [],
  ];
  return {
    result: good && (test && shown.length ? null : true),
    changes: shown.length ? { out: "highstate", ret: returnsOf(shown) } : {},
    comment: comment.flat().join("\n"),
    extra: { __jid__: context.fleet && jid },
  };
}

/** The dry run for a `prereq` comes long before its step, so it is shown as a step of its own. */
async function predictStates(args: StateArgs, context: StateContext): Promise<Report> {
  if (truthy(context.config.written.get("test"))) return applyStates(args, context, true);
  const [journal, step] = [journalOf(context), { id: `${context.state.id} (dry run)`, function: "salt.state" }];
  journal.tell({ kind: "started", ...step, isPrediction: true });
  const report = await applyStates(args, context, true).catch((error: unknown): Report => {
    if (!(error instanceof UserError)) throw error;
    return { result: false, comment: error.message };
  });
  journal.tell({
    kind: "ended",
    ...step,
    result: report.result ?? null,
    changed: false,
    comment: report.comment ?? "",
  });
  return report;
}

export const state = defineState({
  summary: "Apply states on minions.",
  notes:
    "A dry run, and a `prereq`, ask the minions for a dry run, even when the step says `test: False`. " +
    "Without a master the target is ignored, and the states are applied here.",
  args: STATE_ARGS,
  aliases: { expr_form: "tgt_type" },
  idempotent: true,
  plan(args, context) {
    if (!args.highstate && !args.top && !args.sls.length)
      return failed("Nothing to apply: give sls, top or highstate.");
    return deferred(
      () => predictStates(args, context),
      (applying) => applyStates(args, applying, args.test),
    );
  },
});

async function functionCause(context: StateContext, reply: Reply, judge?: string): Promise<string | undefined> {
  const cause = causeOf(reply);
  if (cause) return cause;
  if (reply.value === false) return "it returned False";
  if (!judge || truthy(await call(context, judge, [reply.value]))) return undefined;
  return `${judge} rejected its return: ${brief(reply.value)}`;
}

const runFunction = defineState({
  summary: "Run an execution function on minions.",
  notes: "A minion fails when it is silent, exits non-zero, returns False, or `fail_function` rejects its return.",
  args: {
    name: text("The function."),
    ...MINION_ARGS,
    arg: optional(anyValue("Its positional arguments, as a list. An item `key=value` is a keyword argument.")),
    kwarg: optional(dict("Its keyword arguments.")),
    fail_function: optional(text("A function that is run on the master with each return, and says if it is good.")),
  },
  aliases: { expr_form: "tgt_type" },
  idempotent: true,
  async plan(args, { functions }) {
    const { name, arg, kwarg, fail_function } = args;
    if (fail_function) await functions.get(fail_function);
    const warnings = typeof arg === "string" ? ["'arg' should be a list. Its text was split at blanks."] : undefined;
    const request = minionCall(name, arg, kwarg);
    const apply = async (context: StateContext): Promise<Report> => {
      const judge = (reply: Reply) => functionCause(context, reply, fail_function);
      const { verdicts, succeeded, troubles, jid } = await runOnMinions(context, args, request, judge);
      const good = verdicts.filter(({ cause }) => !cause);
      return {
        result: succeeded && verdicts.length > 0,
        changes: verdicts.length ? { ret: returnsOf(verdicts) } : {},
        comment: [...troubles, ...(good.length ? [`${name} succeeded on ${listed(good)}`] : [])].join("\n"),
        warnings,
        extra: { __jid__: context.fleet && jid },
      };
    };
    return change({}, apply, `Would run ${name} on ${describeTarget(targetOf(args))}.`);
  },
});

export { runFunction as function };
