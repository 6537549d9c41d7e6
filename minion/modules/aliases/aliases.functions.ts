import { defineFunction } from "../../../shared/functions/function.ts";
import { aliasName, aliasTarget, openAliases } from "./aliases-file.ts";

const alias = aliasName("The alias.");
const target = aliasTarget("Where its mail goes.");

export const list_aliases = defineFunction({
  summary: "Each mail alias with its target.",
  effect: "reads",
  args: {},
  run: async (_, context) => (await openAliases(context)).targets,
});

export const get_target = defineFunction({
  summary: "A mail alias's target, or empty text.",
  effect: "reads",
  args: { alias },
  run: async (args, context) => (await openAliases(context)).targets.get(args.alias) ?? "",
});

export const has_target = defineFunction({
  summary: "Whether a mail alias has this target.",
  effect: "reads",
  args: { alias, target },
  run: async (args, context) => (await openAliases(context)).targets.get(args.alias) === args.target,
});

export const set_target = defineFunction({
  summary: "Set a mail alias, and run `newaliases` if it is installed.",
  effect: "idempotent",
  args: { alias, target },
  run: async (args, context) => (await openAliases(context)).write(args.alias, args.target).then(() => true),
});

export const rm_alias = defineFunction({
  summary: "Remove a mail alias, and run `newaliases` if it is installed.",
  effect: "idempotent",
  args: { alias },
  run: async (args, context) => (await openAliases(context)).write(args.alias).then(() => true),
});
