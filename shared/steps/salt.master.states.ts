import { UserError } from "../errors.ts";
import { anyValue, dict, keywords, optional, text } from "../functions/args.ts";
import type { Outcome } from "../functions/call.ts";
import type { Call } from "../functions/fleet.ts";
import { journalOf, LostError } from "../functions/journal.ts";
import { type ApplyContext, change, defineState, type Plan, type Report } from "../functions/state.ts";
import { type Dict, isDict, truthy, type Value } from "../values/value.ts";
import { callOf, readRunners } from "./calls.ts";
import { brief, failedStates } from "./causes.ts";
import { callMaster, outcomeFailed } from "./on-master.ts";

type Kind = "runner" | "wheel";

/** As in Salt, an error is the function's return. */
async function attempt(context: ApplyContext, kind: Kind, call: Call): Promise<Outcome> {
  try {
    return await callMaster(context, kind, call);
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof LostError) throw error;
    return { value: error.message, retcode: 1 };
  }
}

/** The results by master in an orchestration's return, or undefined for any other return. */
function orchestrated(value: Value): Dict | undefined {
  const data = isDict(value) && value.get("outputter") === "highstate" ? value.get("data") : undefined;
  return isDict(data) ? data : undefined;
}

function whyFailed({ value }: Outcome): string {
  const [results = value] = orchestrated(value)?.values() ?? [];
  return failedStates(results) ?? brief(results);
}

function planCall(kind: Kind, call: Call): Plan {
  const what = `${kind === "wheel" ? "wheel function" : kind} ${call.function}`;
  const apply = async (context: ApplyContext): Promise<Report> => {
    const outcome = await attempt(context, kind, call);
    const result = !outcomeFailed(outcome);
    const comment = result ? `The ${what} succeeded.` : `The ${what} failed: ${whyFailed(outcome)}`;
    return { result, changes: { return: outcome.value }, comment };
  };
  return change({}, apply, `Would run the ${what}.`);
}

export const runner = defineState({
  summary: "Run a runner on the master.",
  notes: "`state.orchestrate` runs as a part of this run, with its journal and its locks.",
  args: {
    name: text("The runner."),
    arg: optional(anyValue("Its positional arguments.")),
    kwarg: optional(dict("Its keyword arguments.")),
    kwargs: keywords("More keyword arguments."),
  },
  idempotent: true,
  plan: ({ name, arg, kwarg, kwargs }) => planCall("runner", callOf(name, arg, kwarg, kwargs)),
});

export const wheel = defineState({
  summary: "Run a wheel function on the master.",
  args: { name: text("The wheel function."), kwargs: keywords("Its keyword arguments.") },
  idempotent: true,
  plan: ({ name, kwargs }) => planCall("wheel", callOf(name, [], kwargs)),
});

/** The changes in a tree of results, in the same tree, without the branches that have none. */
function changesIn(tree: Value): Value {
  if (!isDict(tree)) return new Map();
  const own = tree.get("changes");
  if (own !== undefined) return (isDict(own) && own.get("out") === "highstate" && own.get("ret")) || own;
  return new Map([...tree].map(([key, branch]) => [key, changesIn(branch)] as const).filter(([, one]) => truthy(one)));
}

async function runSideBySide(context: ApplyContext, calls: [string, Call][]): Promise<Report> {
  const settled = await Promise.allSettled(
    calls.map(async ([id, call]) => {
      const journal = context.journal && journalOf(context).scope(id);
      return { id, outcome: await attempt({ ...context, journal }, "runner", call) };
    }),
  );
  const all = settled.map((one) => {
    if (one.status === "rejected") throw one.reason;
    return one.value;
  });
  const failures = all.filter(({ outcome }) => outcomeFailed(outcome));
  const trees = new Map(all.map(({ id, outcome }) => [id, orchestrated(outcome.value) ?? null]));
  const returns = new Map(all.map(({ id, outcome }) => [id, outcome.value]));
  const changed = [...trees].map(([id, tree]) => [id, changesIn(tree)] as const).filter(([, one]) => truthy(one));
  return {
    result: !failures.length,
    changes: [...trees.values()].includes(null) ? { ret: returns } : new Map(changed),
    comment:
      failures.map(({ id, outcome }) => `The runner '${id}' failed: ${whyFailed(outcome)}`).join("\n") ||
      "Every runner succeeded.",
  };
}

export const parallel_runners = defineState({
  summary: "Run several runners on the master, side by side.",
  args: {
    name: text("A name for the step."),
    runners: anyValue("A mapping from an id to the `name` (default: the id), `arg` and `kwarg` of a runner."),
  },
  idempotent: true,
  plan({ runners }) {
    const calls = readRunners(runners);
    const names = calls.map(([, call]) => call.function).join(", ");
    return change({}, (context) => runSideBySide(context, calls), `Would run ${names}, side by side.`);
  },
});
