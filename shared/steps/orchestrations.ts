// The functions that start an orchestration. The master runs each as a run; a step runs one as a part of its own run.
import { ArgumentError } from "../errors.ts";
import { anyValue, dict, flag, keywords, optional, secret, text, unsupported, words } from "../functions/args.ts";
import type { WritingContext } from "../functions/context.ts";
import { defineFunction, type FunctionDefinition, type WithStatus, withStatus } from "../functions/function.ts";
import { asList, type Dict, toDict, type Value } from "../values/value.ts";
import type { Orchestration } from "./orchestrate.ts";

const ARGS = {
  mods: words("The SLS files."),
  saltenv: optional(text("Their environment.")),
  test: optional(flag("Only say what would change.")),
  queue: optional(flag("True takes the lock `queue`, so that such runs take turns."), false),
  pillar: optional(secret(dict("Pillar data for the templates."))),
  pillarenv: optional(text("The environment of the pillar.")),
  pillar_enc: unsupported("pillar data on the command line is not decrypted."),
  lock: optional(text("Wait for other runs that hold this lock, and hold it to the end.")),
};

const { mods, saltenv, test, queue, pillar, pillarenv, pillar_enc, lock } = ARGS;

/** Text is a list with commas, as in `state.sls`. */
export const exclusions = (exclude: Value | undefined): Value[] =>
  typeof exclude === "string" ? exclude.split(",").map((name) => name.trim()) : asList(exclude);

export const orchestrate = defineFunction({
  summary: "Run an orchestration.",
  notes:
    "On the master it is a run: it goes on when the terminal closes or the master restarts, and `master runs` shows it. " +
    "On a masterless minion each `salt.state` is rendered only when its turn comes.",
  args: {
    mods,
    saltenv,
    test,
    exclude: optional(anyValue("SLS files or state ids to leave out.")),
    pillar,
    pillarenv,
    pillar_enc,
    orchestration_jid: unsupported("a run's id is its job id, and a nested orchestration is a part of its run."),
    lock,
  },
  effect: "idempotent",
  output: "highstate",
  async run(args, context) {
    if (args.lock && !context.journal) throw new ArgumentError("'lock' needs a master, which keeps the locks.");
    const [engine, { compileSls }] = await Promise.all([import("./orchestrate.ts"), import("../state/compile.ts")]);
    const { results, failed } = await engine.orchestrate(context, args, (rendering) =>
      compileSls(rendering, { sls: args.mods, exclude: exclusions(args.exclude) }),
    );
    const retcode = Number(failed);
    return withStatus({ data: new Map([[context.config.id, results]]), outputter: "highstate", retcode }, retcode);
  },
});

async function runHigh(
  context: WritingContext,
  args: Orchestration & { queue: boolean },
  high: Dict,
): Promise<WithStatus> {
  const [engine, { compileData }] = await Promise.all([import("./orchestrate.ts"), import("../state/compile.ts")]);
  const request = { ...args, lock: args.lock ?? (args.queue ? "queue" : undefined) };
  const { results, failed } = await engine.orchestrate(context, request, (rendering) =>
    compileData(rendering.config, high),
  );
  return withStatus(new Map([[context.config.id, results]]), Number(failed));
}

export function singleHigh({ fun, name, kwargs }: { fun: string; name: string; kwargs: Dict }): Dict {
  const written = [...kwargs].map((pair) => new Map([pair]));
  return toDict(new Map([[name, new Map([[fun, written]])]]));
}

export const orchestrateSingle = defineFunction({
  summary: "Run one state as an orchestration.",
  args: {
    fun: text("The state, such as `salt.wheel`."),
    name: text("Its name."),
    test,
    queue,
    pillar,
    lock,
    kwargs: keywords("Its other arguments."),
  },
  output: "highstate",
  run: (args, context) => runHigh(context, args, singleHigh(args)),
});

export const orchestrateHigh = defineFunction({
  summary: "Run high data as an orchestration.",
  args: { data: dict("The states, as an SLS file would give them."), test, queue, pillar, saltenv, pillarenv, lock },
  output: "highstate",
  run: (args, context) => runHigh(context, args, args.data),
});

export const orchestrateShowSls = defineFunction({
  summary: "Show the high data of an orchestration, rendered on the master.",
  args: { mods, saltenv, test, queue: unsupported("rendering waits for no run."), pillar, pillarenv, pillar_enc },
  async run(args, context) {
    const [engine, { showSls }] = await Promise.all([import("./orchestrate.ts"), import("../state/compile.ts")]);
    const { high, errors } = await showSls(await engine.renderingContext(context, args), { sls: args.mods });
    return withStatus(new Map([[context.config.id, errors.length ? errors : high]]), errors.length ? 1 : 0);
  },
});

/** By the names of their runners. */
export const orchestrations: ReadonlyMap<string, FunctionDefinition> = new Map<string, FunctionDefinition>([
  ["state.orchestrate", orchestrate],
  ["state.orch", orchestrate],
  ["state.sls", orchestrate],
  ["state.orchestrate_single", orchestrateSingle],
  ["state.orchestrate_high", orchestrateHigh],
]);
