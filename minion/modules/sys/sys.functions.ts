import { optional, rest, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { argumentSpec, type Described, describeAll, select } from "../../../shared/functions/describe.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import type { Catalogue } from "../../../shared/functions/registry.ts";

type Kind = "functions" | "states";

const patterns = rest(text("Modules, full names or globs. None means all."));

const catalogueOf = (context: Context, kind: Kind): Catalogue<Described> => context[kind];

const documentation = (kind: Kind): FunctionDefinition =>
  defineFunction({
    summary: `Describe ${kind} and their arguments.`,
    effect: "reads",
    args: { patterns },
    run: (args, context) => describeAll(catalogueOf(context, kind), args.patterns),
  });

const names = (kind: Kind): FunctionDefinition =>
  defineFunction({
    summary: `List the ${kind} that this minion has.`,
    effect: "reads",
    args: { patterns },
    run: async (args, context) => [...(await select(catalogueOf(context, kind), args.patterns)).keys()],
  });

const modules = (kind: Kind): FunctionDefinition =>
  defineFunction({
    summary: `List the modules that hold ${kind}.`,
    effect: "reads",
    args: { patterns },
    async run(args, context) {
      const catalogue = catalogueOf(context, kind);
      if (args.patterns.length === 0) return catalogue.settle().then(() => catalogue.modules);
      return [...new Set([...(await select(catalogue, args.patterns)).keys()].map((name) => name.split(".")[0]))];
    },
  });

const specs = (kind: Kind): FunctionDefinition =>
  defineFunction({
    summary: `Give the argument names and defaults of ${kind}, as data.`,
    effect: "reads",
    args: { module: optional(text("A module, a full name or a glob."), "") },
    async run({ module }, context) {
      const found = await select(catalogueOf(context, kind), [module]);
      return new Map([...found].map(([name, definition]) => [name, argumentSpec(definition)]));
    },
  });

export const doc = documentation("functions");
export const state_doc = documentation("states");
export const list_functions = names("functions");
export const list_state_functions = names("states");
export const list_modules = modules("functions");
export const list_state_modules = modules("states");
export const argspec = specs("functions");
export const state_argspec = specs("states");
