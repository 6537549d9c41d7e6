import { UserError } from "../../../shared/errors.ts";
import type { Context } from "../../../shared/functions/context.ts";
import type { Data } from "../../../shared/values/value.ts";
import type { Holds } from "./managers/manager.ts";
import { type Changes, managerOf } from "./system.ts";

export function holdsOf(context: Context): Holds {
  const { holds, name } = managerOf(context);
  if (!holds)
    throw new UserError(`${name} has no holds. It keeps a package at the version that it was installed with.`);
  return holds;
}

/** What holding or releasing these packages would change. */
export async function holdChanges(names: Iterable<string>, held: boolean, context: Context): Promise<Changes> {
  const { list, released } = holdsOf(context);
  const now = await list(context);
  const change = held ? { old: released, new: "hold" } : { old: "hold", new: released };
  return new Map([...names].filter((name) => now.includes(name) !== held).map((name) => [name, change]));
}

export async function setHolds(names: Iterable<string>, held: boolean, context: Context): Promise<Changes> {
  const changes = await holdChanges(names, held, context);
  if (!changes.size) return changes;
  await holdsOf(context).set([...changes.keys()], held, context);
  const missed = [...(await holdChanges(changes.keys(), held, context)).keys()];
  if (missed.length)
    throw new UserError(`These packages could not be ${held ? "held" : "released"}: ${missed.join(", ")}`);
  return changes;
}

/** One result for each package, as `pkg.hold` gives them. */
export function holdResults(names: Iterable<string>, held: boolean, changes: Changes): Map<string, Data> {
  const comment = (name: string): string =>
    `Package ${name} ${changes.has(name) ? "is now" : "was already"} ${held ? "held" : "released"}.`;
  return new Map(
    [...names].map((name) => [name, { name, changes: changes.get(name) ?? {}, result: true, comment: comment(name) }]),
  );
}

/** Does some work with these packages free to move, and holds them again whatever comes of it. */
export async function whileReleased(
  names: readonly string[],
  mayRelease: boolean,
  context: Context,
  work: () => Promise<void>,
): Promise<void> {
  const all = (await managerOf(context).holds?.list(context)) ?? [];
  const held = names.filter((name) => all.includes(name));
  if (!held.length) return work();
  if (!mayRelease)
    throw new UserError(`These packages are held: ${held.join(", ")}. Set update_holds: True to move them.`);
  await setHolds(held, false, context);
  try {
    await work();
  } finally {
    await setHolds(held, true, context);
  }
}
