// Tags here are names with values, which Google calls labels.
import { ArgumentError } from "../../../shared/errors.ts";
import { type Bound, mapOf, text, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, unchanged } from "../../../shared/functions/state.ts";
import { awaiting } from "../../../shared/functions/tool.ts";
import { accountOf, resourcesOf } from "../wanted.ts";
import { TAGGED } from "./kinds.ts";

/** A tag whose value is undefined is to go. */
async function planTags(
  context: Context,
  { name, kind, zone, provider }: Bound<typeof TAGGED>,
  tags: readonly (readonly [string, string | undefined])[],
): Promise<Plan> {
  const reserved = tags.find(([tag]) => tag.startsWith("saltern-"));
  if (reserved) throw new ArgumentError(`The tag '${reserved[0]}' cannot be set: 'saltern-' starts the master's own.`);
  const resources = resourcesOf(await accountOf(context, { provider }), kind);
  const found = await resources.find({ name, zone });
  if (!found && tags.some(([, value]) => value !== undefined)) return awaiting(`There is no ${kind} ${name}`);
  const old = new Map(Object.entries(found?.labels ?? {}));
  const stale = tags.filter(([tag, value]) => old.get(tag) !== value);
  if (!found || !stale.length) return unchanged(`The tags of the ${kind} ${name} are as declared.`);
  const labels = [...new Map([...old, ...stale])].filter((pair): pair is [string, string] => pair[1] !== undefined);
  const changes = new Map(stale.map(([tag, value]) => [tag, { old: old.get(tag) ?? null, new: value ?? null }]));
  return { ...change(changes, () => resources.label(found, Object.fromEntries(labels))), extra: { action: "update" } };
}

export const present = defineState({
  summary: "Give a cloud resource tags, and leave its others alone.",
  args: { ...TAGGED, tags: mapOf(text(), "The tags and their values.") },
  idempotent: true,
  plan: (args, context) => planTags(context, args, [...args.tags]),
});

export const absent = defineState({
  summary: "Take tags off a cloud resource.",
  args: { ...TAGGED, tags: words("The tags' names.") },
  idempotent: true,
  plan: (args, context) =>
    planTags(
      context,
      args,
      args.tags.map((tag) => [tag, undefined]),
    ),
});
