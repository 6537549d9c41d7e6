import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { aliasName, aliasTarget, openAliases } from "./aliases-file.ts";

const name = aliasName("The alias.");

async function planAlias(alias: string, target: string | undefined, context: Context): Promise<Plan> {
  const aliases = await openAliases(context);
  const outcome = target ? `set to ${target}` : "absent";
  if (aliases.targets.get(alias) === target) return unchanged(`The alias ${alias} is ${outcome}`);
  const apply = async (): Promise<Report> => {
    await aliases.write(alias, target);
    return { changes: { alias }, comment: `The alias ${alias} is now ${outcome}` };
  };
  return change({}, apply, `The alias ${alias} would be ${outcome}`);
}

export const present = defineState({
  summary: "Keep a mail alias.",
  args: { name, target: aliasTarget("Where its mail goes.") },
  plan: (args, context) => planAlias(args.name, args.target, context),
});

export const absent = defineState({
  summary: "Keep a mail alias out of the aliases file.",
  args: { name },
  plan: (args, context) => planAlias(args.name, undefined, context),
});
