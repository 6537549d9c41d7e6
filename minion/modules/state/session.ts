// What the `state.*` functions share: their arguments, their turn, the context of the run, and the exit status.

import type { Config } from "../../../shared/config/config.ts";
import { UserError } from "../../../shared/errors.ts";
import {
  anyValue,
  type Bound,
  dict,
  either,
  flag,
  integer,
  kind,
  optional,
  readAs,
  secret,
  text,
  unsupported,
  words,
} from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { WithStatus, withStatus } from "../../../shared/functions/function.ts";
import { queuesByDefault } from "../../../shared/functions/reacting.ts";
import { decryptOverride } from "../../../shared/pillar/decrypt.ts";
import type { Compiled } from "../../../shared/state/compile.ts";
import type { RunOptions } from "../../../shared/state/hooks.ts";
import { withPillar } from "../../../shared/state/pillar.ts";
import { hasChanges } from "../../../shared/state/results.ts";
import { runStates, STATE_FAILURE } from "../../../shared/state/run.ts";
import { stateOptions } from "../../../shared/state/state.options.ts";
import { str } from "../../../shared/values/repr.ts";
import {
  asList,
  type Data,
  type Dict,
  isDict,
  isList,
  toDict,
  truthy,
  type Value,
} from "../../../shared/values/value.ts";
import { inTurn } from "./turns.ts";

const COMPILE_FAILURE = 1;
const PILLAR_FAILURE = 5;

export const slsNames = words("SLS names or globs: a list, or text with commas.");

export const test = optional(
  flag("A dry run: report what would change, and change nothing. Default: the option `test`."),
);

export const queue = optional(
  either(integer(), flag(), "Wait for other state runs: always, or while fewer than this many are ahead."),
);

export const exclude = optional(
  kind<Value[]>("a list, or text with commas", (value) => (isList(value) ? value : readAs(words(), value)))(
    "SLS globs, `{sls: GLOB}` and `{id: ID}` to leave out.",
  ),
  [],
);

/** The arguments of every function that renders. */
export const RENDERING = {
  saltenv: optional(text("The environment that SLS files come from.")),
  pillarenv: optional(text("The one environment that pillar comes from.")),
  pillar: optional(secret(dict("Laid over the pillar for this call."))),
  concurrent: optional(flag("Run beside other state runs."), false),
  force: optional(flag("Go on although the pillar failed to render."), false),
  pillar_enc: optional(text("The renderer that decrypts `pillar`, such as gpg.")),
  localconfig: unsupported("set the options in the minion's configuration, or use another folder with -c."),
};

/** The arguments of every function that runs states. */
export const RUNNING = {
  ...RENDERING,
  failhard: optional(flag("End the run at the first state that fails. Default: the option `failhard`.")),
  state_events: optional(flag("Fire an event as each state ends. Default: the option `state_events`.")),
  mock: optional(flag("Check the order and the requisites, and call no state."), false),
  terse: optional(flag("Leave states that had nothing to do out of the result."), false),
  sync_mods: optional(anyValue("Kinds of the user's own modules to fetch first, or True for all.")),
  orchestration_jid: optional(text("The orchestration that asks for this run. It is logged.")),
  cache: unsupported("a tree is rendered anew for each run."),
  cache_name: unsupported("a tree is rendered anew for each run."),
};

type Common = { readonly test?: boolean; readonly queue?: boolean | number };
export type Rendering = Bound<typeof RENDERING> & Common;
export type Running = Bound<typeof RUNNING> & Common;
export type Answer = Data | WithStatus;

export const compileFailure = (errors: readonly string[]): WithStatus => withStatus(errors, COMPILE_FAILURE);

const withOptions = (config: Config, ...layers: Dict[]): Config => ({
  ...config,
  written: new Map([config.written, ...layers].flatMap((layer) => [...layer])),
});

/** The master serves the tree, so its options for it, such as `state_top`, win over the minion's. */
async function mastersOptions({ upstream }: WritingContext): Promise<Dict> {
  const options = await upstream?.ask("state.options", {}, { repeatable: true });
  return isDict(options) ? options : new Map();
}

/** The context of a run. Templates see its `test`, `saltenv` and `pillarenv` in `opts`. */
async function contextFor(args: Rendering, outer: WritingContext): Promise<WritingContext> {
  const options = stateOptions.read(outer.config);
  if (options.lock_saltenv && args.saltenv !== undefined && args.saltenv !== options.saltenv) {
    throw new UserError(`The option lock_saltenv forbids the environment '${args.saltenv}'.`);
  }
  const { saltenv } = args;
  const pillarenv =
    args.pillarenv ?? (truthy(outer.config.written.get("pillarenv_from_saltenv")) ? saltenv : undefined);
  const request = { saltenv, pillarenv, override: await decryptOverride(outer, args.pillar, args.pillar_enc) };
  const [context, masters] = await Promise.all([withPillar(outer, request), mastersOptions(outer)]);
  const pillarAsks = (await context.pillar.current()).get("test") === true && !args.pillar?.has("test");
  const test = args.test ?? (options.test || pillarAsks || outer.grains.get("test") === true);
  return {
    ...context,
    saltenv: saltenv ?? outer.saltenv,
    config: withOptions(outer.config, masters, toDict({ test, saltenv, pillarenv })),
  };
}

type Work = (context: WritingContext) => Promise<Answer>;

/** The answer of a run whose pillar did not render, unless it is forced. */
export async function pillarFailure({ force }: Rendering, context: WritingContext): Promise<Answer | undefined> {
  const errors = force ? [] : asList((await context.pillar.current()).get("_errors"));
  if (!errors.length) return undefined;
  return withStatus(["Pillar failed to render with the following messages:", ...errors], PILLAR_FAILURE);
}

async function withGoodPillar(args: Rendering, outer: WritingContext, work: Work): Promise<Answer> {
  const context = await contextFor(args, outer);
  return (await pillarFailure(args, context)) ?? work(context);
}

/** For a function that only renders. It is in no run's way, and waits for them only if it is asked to. */
export function rendering(name: string, args: Rendering, outer: WritingContext, work: Work): Promise<Answer> {
  const start = (): Promise<Answer> => withGoodPillar(args, outer, work);
  return args.queue ? inTurn(outer, name, { ...args, queue: args.queue }, start, compileFailure) : start();
}

async function syncModules({ sync_mods, saltenv }: Running, context: WritingContext): Promise<void> {
  const kinds = sync_mods === true ? ["all"] : (sync_mods && readAs(words(), sync_mods)) || [];
  for (const one of kinds) await call(context, `saltutil.sync_${str(one)}`, [], { saltenv });
}

/** For a function that runs states. */
export function running(name: string, args: Running, outer: WritingContext, work: Work): Promise<Answer> {
  if (args.orchestration_jid) outer.log.info(`${name} is a step of the orchestration ${args.orchestration_jid}.`);
  const usual = queuesByDefault(outer.job, args.concurrent) || stateOptions.read(outer.config).state_queue;
  const manners = { queue: args.queue ?? usual, concurrent: args.concurrent };
  const start = async (): Promise<Answer> => {
    await syncModules(args, outer);
    return withGoodPillar(args, outer, work);
  };
  return inTurn(outer, name, manners, start, compileFailure);
}

export async function runCompiled(
  { states, errors }: Compiled,
  args: Running,
  context: WritingContext,
  more: RunOptions = {},
): Promise<WithStatus> {
  if (errors.length) return compileFailure(errors);
  const { test, state_data } = stateOptions.read(context.config);
  const options = { test, mock: args.mock, failhard: args.failhard, events: args.state_events, ...more };
  const { results, retcode } = await runStates(context, states, options);
  // In Salt, a run of no states is a failure.
  const status = results.size ? retcode : STATE_FAILURE;
  if (args.terse || state_data === "terse") {
    for (const [tag, result] of results) if (result.get("result") === true && !hasChanges(result)) results.delete(tag);
  }
  return new WithStatus(results, status, true);
}
