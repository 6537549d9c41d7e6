import { flag, optional } from "../../../shared/functions/args.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { operand } from "../../../shared/functions/tool.ts";
import {
  availableModules,
  listedNames,
  loadedModules,
  loadedNames,
  loadModule,
  nameOf,
  removeModule,
  STAND_INS,
} from "./modules.ts";

const mod = operand("The module.");
const persist = optional(flag("For later boots too."), false);

export const available = defineFunction({
  summary: "The modules that the running kernel has, built in or in files.",
  effect: "reads",
  args: {},
  run: availableModules,
});

export const check_available = defineFunction({
  summary: "Whether the running kernel has a module.",
  effect: "reads",
  args: { mod },
  run: ({ mod }) => availableModules().includes(nameOf(mod)),
});

export const lsmod = defineFunction({
  summary: "The loaded modules, each with its size and those that use it.",
  effect: "reads",
  args: {},
  run: (_, context) => loadedModules(context),
});

export const mod_list = defineFunction({
  summary: "The names of the loaded modules.",
  effect: "reads",
  args: { only_persist: optional(flag("Give those that are listed for the boot instead."), false) },
  run: ({ only_persist }, context) => (only_persist ? listedNames(context) : loadedNames(context)),
});

export const is_loaded = defineFunction({
  summary: "Whether a module is loaded.",
  effect: "reads",
  args: { mod },
  run: async ({ mod }, context) => (await loadedNames(context)).includes(nameOf(mod)),
});

export const load = defineFunction({
  summary: "Load a module. Gives those that were loaded.",
  notes: STAND_INS,
  effect: "idempotent",
  args: { mod, persist },
  run: ({ mod, persist }, context) => loadModule(context, mod, persist),
});

export const remove = defineFunction({
  summary: "Unload a module. Gives those that were unloaded.",
  notes: STAND_INS,
  effect: "idempotent",
  args: { mod, persist, comment: optional(flag("Make its line a comment, and do not remove it."), true) },
  run: ({ mod, ...how }, context) => removeModule(context, mod, how),
});
