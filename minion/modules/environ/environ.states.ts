import { either, mapOf, text } from "../../../shared/functions/args.ts";
import { type Apply, change, defineState, unchanged } from "../../../shared/functions/state.ts";
import { applyVariables, setting, settingArgs, wantedVariables } from "./environment.ts";

export const setenv = defineState({
  summary: "Set environment variables for the states that follow.",
  idempotent: true,
  args: {
    name: text("The variable's name, unless `value` is a mapping."),
    value: either(mapOf(setting()), setting(), "Its value, or a mapping of names and values."),
    ...settingArgs,
  },
  plan(args) {
    const wanted = wantedVariables(args.value instanceof Map ? args.value : new Map([[args.name, args.value]]), args);
    const differing = new Map([...wanted].filter(([name, value]) => (process.env[name] ?? null) !== value));
    if (differing.size === 0) return unchanged("The environment is already as wanted");
    const apply: Apply = async (context) => ({
      changes: await applyVariables(wanted, args, context),
      comment: "The environment was changed",
    });
    return change(differing, apply, "The environment would be changed");
  },
});
