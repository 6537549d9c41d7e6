// The functions that apply states given in the call, or in a file on this machine.
import { UserError } from "../../../shared/errors.ts";
import { dict, keywords, text } from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction, type WithStatus, withStatus } from "../../../shared/functions/function.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { declares, prepare } from "../../../shared/state/arguments.ts";
import { compileData, compileHigh } from "../../../shared/state/compile.ts";
import { createNode } from "../../../shared/state/graph.ts";
import { type Low, tagOf } from "../../../shared/state/low.ts";
import { type SlsFile, Tree } from "../../../shared/state/tree.ts";
import { type Dict, isDict, toDict } from "../../../shared/values/value.ts";
import {
  type Answer,
  compileFailure,
  queue,
  RENDERING,
  RUNNING,
  type Running,
  runCompiled,
  running,
  test,
} from "./session.ts";

async function runAlone(low: Low, args: Running, context: WritingContext): Promise<WithStatus> {
  const binding = await prepare(createNode(low, 0), context);
  const errors = Array.isArray(binding) ? binding : [];
  return runCompiled({ states: [low], errors }, args, context, { alone: true });
}

/** Only these are the call's own: any other name, `force` for one, may be an argument of the state. */
const { saltenv, pillarenv, pillar, concurrent, localconfig, pillar_enc } = RENDERING;
const ALONE = { test, queue, saltenv, pillarenv, pillar, concurrent, localconfig, pillar_enc };
const USUAL = bind("state.single", { args: RUNNING }, [], new Map());

export const single = defineFunction({
  summary: "Apply one state, given by its function and arguments.",
  output: "highstate",
  args: {
    fun: text("The state function, such as `file.managed`."),
    name: text("The state's name, and its ID."),
    ...ALONE,
    kwargs: keywords("The state's arguments."),
  },
  run(args, outer) {
    const [state = "", fun] = args.fun.split(".");
    if (!fun) throw new UserError(`'${args.fun}' is no state function. Write MODULE.FUNCTION, as in file.managed.`);
    const settings = { ...USUAL, ...args };
    return running("state.single", settings, outer, async (context) => {
      const definition = await context.states.find(args.fun);
      const shared = [...toDict({ saltenv: args.saltenv, pillarenv: args.pillarenv, pillar: args.pillar })];
      const passedOn = shared.filter(([key]) => definition && declares(definition, String(key)));
      const low = new Map([...args.kwargs, ...passedOn, ...toDict({ state, fun, __id__: args.name, name: args.name })]);
      return runAlone(low, settings, context);
    });
  },
});

export const low = defineFunction({
  summary: "Apply one state, given as a low chunk, and give its result alone.",
  args: { data: dict("`state`, `fun`, `name` and the state's arguments."), queue, test, ...RUNNING },
  run(args, outer) {
    const missing = ["state", "fun", "name"].filter((key) => !args.data.has(key));
    if (missing.length) return compileFailure(missing.map((key) => `The low chunk has no '${key}'.`));
    const chunk: Low = new Map([["__id__", args.data.get("name") ?? null], ...args.data]);
    return running("state.low", args, outer, async (context) => {
      const { value, retcode } = await runAlone(chunk, args, context);
      return withStatus(isDict(value) ? (value as Dict).get(tagOf(chunk)) : value, retcode);
    });
  },
});

export const high = defineFunction({
  summary: "Apply states given as high data.",
  output: "highstate",
  args: { data: dict("IDs and their states, as `state.show_sls` gives them."), test, queue, ...RUNNING },
  run: (args, outer) =>
    running("state.high", args, outer, (context) => runCompiled(compileData(context.config, args.data), args, context)),
});

const applyText = (
  name: string,
  file: Omit<SlsFile, "saltenv">,
  args: Running,
  outer: WritingContext,
): Promise<Answer> =>
  running(name, args, outer, async (context) => {
    const tree = new Tree(context);
    await tree.addFile({ ...file, saltenv: context.saltenv });
    return runCompiled(compileHigh(context.config, tree.toHigh()), args, context);
  });

export const template = defineFunction({
  summary: "Apply an SLS file that is on this machine, outside the file roots.",
  output: "highstate",
  args: { tem: text("Its path. `.sls` may be left off."), queue, test, ...RUNNING },
  run(args, context) {
    const path = args.tem.endsWith(".sls") ? args.tem : `${args.tem}.sls`;
    const source = readIfThere(path);
    if (!source) return compileFailure([`There is no file ${path} on this minion.`]);
    return applyText("state.template", { sls: path, path, source }, args, context);
  },
});

export const template_str = defineFunction({
  summary: "Apply the text of an SLS file.",
  output: "highstate",
  args: { tem: text("The text."), queue, test, ...RUNNING },
  run: (args, context) => applyText("state.template_str", { path: "<template>", source: args.tem }, args, context),
});
