// One transaction for several states. What it changed is kept, so that each state still reports its own packages
// and wakes its own watchers.
import { type Context, perJob } from "../../../shared/functions/context.ts";
import type { Wanted } from "./arguments.ts";
import type { Outcome } from "./system.ts";

const unreported = perJob((): Outcome => ({ changes: new Map(), leftovers: new Map() }));

const PARTS = ["changes", "leftovers"] as const;

export const hasUnreported = (names: Iterable<string>, context: Context): boolean =>
  [...names].some((name) => PARTS.some((part) => unreported(context)[part].has(name)));

/** Adds to a state's own outcome what was done for it ahead of its turn. */
export function claim(names: Iterable<string>, own: Outcome, context: Context): Outcome {
  const mine = [...names, ...bystanders(context).splice(0)];
  for (const part of PARTS) {
    const kept = unreported(context)[part];
    for (const name of mine) {
      const change = kept.get(name);
      if (change) own[part].set(name, { old: change.old, new: (own[part].get(name) ?? change).new });
      kept.delete(name);
    }
  }
  return own;
}

/** Dependencies, which no state named. The state that led the transaction reports them. */
const bystanders = perJob((): string[] => []);

const OWN_ARGUMENTS = ["name", "version", "pkgs", "skip_suggestions"];

const settingsOf = (args: object): string =>
  JSON.stringify(Object.entries(args).filter(([key]) => !OWN_ARGUMENTS.includes(key)));

/** Runs `work` on the packages of all the states that are set like the first. Of two wishes for one, the first counts. */
export async function doTogether<Args extends object>(
  all: readonly Args[],
  wantedOf: (args: Args) => Wanted,
  context: Context,
  work: (wanted: Wanted, args: Args) => Promise<Outcome>,
): Promise<void> {
  const [first] = all;
  const alike = all.filter((args) => first && settingsOf(args) === settingsOf(first));
  if (!first || alike.length < 2) return;
  const wanted: Wanted = new Map();
  for (const [name, condition] of alike.flatMap((args) => [...wantedOf(args)])) {
    if (!wanted.has(name)) wanted.set(name, condition);
  }
  const outcome = await work(wanted, first);
  for (const part of PARTS) {
    for (const [name, change] of outcome[part]) {
      unreported(context)[part].set(name, change);
      if (!wanted.has(name)) bystanders(context).push(name);
    }
  }
  if (outcome.error)
    context.log.info(`The packages are tried state by state, for together they failed. ${outcome.error}`);
}
