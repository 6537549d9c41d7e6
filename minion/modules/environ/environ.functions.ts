import { anyValue, listOf, mapOf, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import {
  applyVariables,
  falseUnsets,
  permanent,
  setting,
  settingArgs,
  setVariables,
  wantedVariables,
} from "./environment.ts";

const key = text("The variable's name.");
const fallback = optional(anyValue("What an unset variable gives."), "");

const variable = (name: string): string | undefined =>
  Object.hasOwn(process.env, name) ? process.env[name] : undefined;

export const get = defineFunction({
  summary: "Give the value of an environment variable.",
  effect: "reads",
  args: { key, default: fallback },
  run: (args) => variable(args.key) ?? args.default,
});

export const has_value = defineFunction({
  summary: "Tell whether an environment variable is set.",
  effect: "reads",
  args: { key, value: optional(text("The value that it must have.")) },
  run: (args) => (args.value === undefined ? variable(args.key) !== undefined : variable(args.key) === args.value),
});

export const item = defineFunction({
  summary: "Give some environment variables.",
  effect: "reads",
  args: { keys: listOf(text(), "Their names."), default: fallback },
  run: (args) => new Map(args.keys.map((name) => [name, variable(name) ?? args.default])),
});

export const items = defineFunction({
  summary: "Give all environment variables.",
  effect: "reads",
  args: {},
  run: () => ({ ...process.env }),
});

export const setval = defineFunction({
  summary: "Set an environment variable for the rest of this job.",
  effect: "idempotent",
  args: { key, val: setting("Its value."), false_unsets: falseUnsets, permanent },
  run: (args) => setVariables(wantedVariables(new Map([[args.key, args.val]]), args)).get(args.key),
});

export const setenv = defineFunction({
  summary: "Set environment variables for the rest of this job.",
  effect: "idempotent",
  args: { environ: mapOf(setting(), "Names and values."), ...settingArgs },
  run: (args, context) => applyVariables(wantedVariables(args.environ, args), args, context),
});
