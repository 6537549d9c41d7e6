// The functions that apply SLS files.

import { UserError } from "../../../shared/errors.ts";
import { optional, text, words } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { compileSls, compileTree } from "../../../shared/state/compile.ts";
import { field } from "../../../shared/state/low.ts";
import { STATE_FAILURE } from "../../../shared/state/run.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import type { Value } from "../../../shared/values/value.ts";
import { syncForHighstate } from "../saltutil/sync.ts";
import { refusalsFor } from "./disabled.ts";
import {
  type Answer,
  compileFailure,
  exclude,
  pillarFailure,
  queue,
  RUNNING,
  type Running,
  runCompiled,
  running,
  slsNames,
  test,
} from "./session.ts";
import { topMatches } from "./top-matches.ts";

const whitelist = optional(words("Apply only these of the SLS names that the top file gives."));

type Applying = Running & { readonly exclude: Value[]; readonly whitelist?: string[] };

function nothingToApply(comment: string): Answer {
  const result = { result: false, comment, name: "No States", changes: {}, __run_num__: 0 };
  return withStatus({ "no_|-states_|-states_|-None": result }, STATE_FAILURE);
}

const applyTop = (name: string, args: Applying, outer: WritingContext, file?: string): Promise<Answer> =>
  // The pillar is judged after the sync, which may bring what it lacked.
  running(name, { ...args, force: true }, outer, async (context) => {
    const matches = await topMatches(context, file);
    if (typeof matches !== "string" && matches.size) await syncForHighstate(context, [...matches.keys()]);
    const failure = await pillarFailure(args, context);
    if (failure) return failure;
    if (typeof matches === "string") return compileFailure([matches]);
    if (!matches.size)
      return nothingToApply(`No top file was found, or none of its targets matches ${outer.config.id}.`);
    const isListed = (sls: string): boolean => !args.whitelist?.length || args.whitelist.includes(sls);
    const names = new Map([...matches].map(([saltenv, all]) => [saltenv, all.filter(isListed)]));
    const compiled = await compileTree(context, names, args.exclude);
    if (compiled.isEmpty) return nothingToApply("The SLS files that the top file gives this minion hold no states.");
    return runCompiled(compiled, args, context);
  });

function applyHighstate(name: string, args: Applying, context: WritingContext): Answer | Promise<Answer> {
  const refusals = refusalsFor(["highstate"], context);
  return refusals.length ? compileFailure(refusals) : applyTop(name, args, context);
}

function applySls(name: string, sls: string[], args: Applying, outer: WritingContext): Answer | Promise<Answer> {
  const refusals = refusalsFor(sls, outer);
  if (refusals.length) return compileFailure(refusals);
  if (args.whitelist?.length) throw new UserError("'whitelist' picks from the top file: give it, or SLS names.");
  return running(name, args, outer, async (context) =>
    runCompiled(await compileSls(context, { sls, exclude: args.exclude }), args, context),
  );
}

const APPLY = { mods: optional(slsNames, []), test, exclude, queue, whitelist, ...RUNNING };

export const apply = defineFunction({
  summary: "Apply SLS files, or the highstate if none is named.",
  output: "highstate",
  args: APPLY,
  run: (args, context) =>
    args.mods.length ? applySls("state.apply", args.mods, args, context) : applyHighstate("state.apply", args, context),
});

const dryRun = defineFunction({
  summary: "`state.apply` as a dry run.",
  output: "highstate",
  args: APPLY,
  run: (args, context) => apply.run({ ...args, test: true }, context),
});

export { dryRun as test };

export const highstate = defineFunction({
  summary: "Apply the SLS files that the top file gives this minion.",
  output: "highstate",
  args: { test, queue, exclude, whitelist, ...RUNNING },
  run: (args, context) => applyHighstate("state.highstate", args, context),
});

export const sls = defineFunction({
  summary: "Apply SLS files.",
  output: "highstate",
  args: { mods: slsNames, test, exclude, queue, ...RUNNING },
  run: (args, context) => applySls("state.sls", args.mods, args, context),
});

export const top = defineFunction({
  summary: "Apply the SLS files that another top file gives this minion.",
  output: "highstate",
  args: { topfn: text("The top file's path below the roots."), test, queue, exclude, ...RUNNING },
  run: (args, context) => applyTop("state.top", args, context, args.topfn),
});

export const sls_id = defineFunction({
  summary: "Apply the states of one ID, and those that they need.",
  notes: "`extend` and `exclude` hold as in a whole run.",
  output: "highstate",
  args: { id_: text("The ID."), mods: slsNames, test, queue, ...RUNNING },
  run: (args, outer) =>
    running("state.sls_id", args, outer, async (context) => {
      const compiled = await compileSls(context, { sls: args.mods });
      const ids = compiled.states.map((low) => field(low, "__id__"));
      if (!compiled.errors.length && !ids.includes(args.id_)) {
        const where = `SLS '${args.mods.join(",")}' of the environment '${context.saltenv}'`;
        throw new UserError(`There is no ID '${args.id_}' in ${where}.${didYouMean(args.id_, ids)}`);
      }
      return runCompiled(compiled, args, context, { only: args.id_ });
    }),
});
