import { messageOf } from "../../../shared/errors.ts";
import { flag, listOf, optional } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { type Apply, change, defineState, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { operand, withoutTool } from "../../../shared/functions/tool.ts";
import { builtIn, listedNames, loadedNames, loadModule, nameOf, removeModule, STAND_INS } from "./modules.ts";

const name = operand("The module, unless `mods` is given.");
const persist = optional(flag("For later boots too."), false);
const mods = optional(listOf(operand(), "Several modules."));

/** One module that fails does not keep the others from their turn. */
function planEach(
  modules: readonly string[],
  verb: string,
  act: (context: Context, module: string) => Promise<string[]>,
): Plan {
  if (!modules.length) return unchanged(`No kernel module needs to be ${verb}`);
  const apply: Apply = async (context) => {
    const [changes, failures] = [new Map<string, string>(), [] as string[]];
    for (const module of modules) {
      try {
        for (const changed of await act(context, module)) changes.set(changed, verb);
      } catch (error) {
        failures.push(`${module} was not ${verb}: ${messageOf(error)}`);
      }
    }
    return {
      result: !failures.length,
      changes,
      comment: failures.join("\n") || `Kernel modules ${verb}: ${modules.join(", ")}`,
    };
  };
  return change({}, apply, `Kernel modules to be ${verb}: ${modules.join(", ")}`);
}

export const present = defineState({
  summary: "Keep kernel modules loaded. One that is built into the kernel counts as loaded.",
  notes: STAND_INS,
  idempotent: true,
  args: { name, persist, mods },
  async plan({ name, persist, mods = [name] }, context) {
    const missing = withoutTool("lsmod");
    if (missing) return missing;
    const listed = listedNames(context);
    const loaded = (await loadedNames(context)).filter((one) => !persist || listed.includes(one));
    const inPlace = [...builtIn(), ...loaded];
    const wanted = mods.filter((one) => !inPlace.includes(nameOf(one)));
    return planEach(wanted, "loaded", (writing, module) => loadModule(writing, module, persist));
  },
});

export const absent = defineState({
  summary: "Keep kernel modules unloaded.",
  notes: STAND_INS,
  idempotent: true,
  args: { name, persist, comment: optional(flag("Make its line a comment, and do not remove it."), true), mods },
  async plan({ name, mods = [name], ...how }, context) {
    const missing = withoutTool("lsmod");
    if (missing) return missing;
    const there = [...(await loadedNames(context)), ...(how.persist ? listedNames(context) : [])];
    const unwanted = mods.filter((one) => there.includes(nameOf(one)));
    const fixed = builtIn();
    const warnings = mods.flatMap((one) =>
      fixed.includes(nameOf(one)) ? `${one} is built into the kernel, and stays.` : [],
    );
    return { ...planEach(unwanted, "removed", (writing, module) => removeModule(writing, module, how)), warnings };
  },
});
