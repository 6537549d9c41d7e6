// Custom runners are users' code, so they are loaded and run here, and the daemon has only their descriptions.
import { customOf } from "../../shared/custom/catalogue.ts";
import type { Loaded } from "../../shared/custom/language.ts";
import { findSources } from "../../shared/custom/sources.ts";
import { UserError } from "../../shared/errors.ts";
import type { Arg } from "../../shared/functions/args.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { FunctionDefinition } from "../../shared/functions/function.ts";
import { type Data, toValue } from "../../shared/values/value.ts";
import { defineTask } from "./task.ts";

/** A definition without its code. */
export interface Description extends Omit<FunctionDefinition, "run" | "args"> {
  readonly args: readonly [string, Omit<Arg<unknown>, "read">][];
}

export type Described =
  Exclude<Loaded<Description>, { problem: unknown }> | { name: string; problem: string; declined?: boolean };

const descriptionOf = ({ summary, notes, effect, output, aliases, args }: FunctionDefinition): Description => ({
  ...{ summary, notes, effect, output, aliases },
  args: Object.entries(args).map(([name, { type, doc, role, secret, fallback }]) => [
    name,
    { type, doc, role, secret, fallback: fallback === undefined ? undefined : toValue(fallback as Data) },
  ]),
});

export const describe = defineTask({
  summary: "Load a module of custom runners, and say what it has.",
  async run({ file }: { file: string }, context): Promise<Described> {
    const source = findSources(context.config, "runners").find((one) => one.file === file);
    if (!source) throw new UserError("A sync has just removed it.");
    const module = await (await source.language.loader())(source, context);
    if ("problem" in module) return { ...module, problem: module.problem.message };
    const described = [...module.definitions].map(([name, definition]) => [name, descriptionOf(definition)] as const);
    return { name: module.name, definitions: new Map(described) };
  },
});

export const runner = defineTask({
  summary: "Run a custom runner.",
  async run(call: Call, context) {
    const definition = await customOf(context, "runners").get(call.function);
    return runDefinition(call.function, definition, context, call.args, call.kwargs);
  },
});
