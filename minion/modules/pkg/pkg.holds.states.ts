import { flag, optional, text, unsupported } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { pkgs } from "./arguments.ts";
import { holdChanges, holdResults, holdsOf, setHolds } from "./holds.ts";
import { wantedBy } from "./system.ts";

const args = {
  name: text("The package."),
  version: unsupported("a package is held at the version that it has. Use pkg.installed with version and hold."),
  pkgs,
};

async function plan(hold: readonly string[], release: readonly string[], context: Context): Promise<Plan> {
  const apply = async (write: Context): Promise<Report> => {
    const [held, released] = [await setHolds(hold, true, write), await setHolds(release, false, write)];
    const changes = new Map([
      ...holdResults(held.keys(), true, held),
      ...holdResults(released.keys(), false, released),
    ]);
    return { changes, comment: `These holds were changed: ${[...changes.keys()].join(", ")}` };
  };
  const due = new Map([...(await holdChanges(hold, true, context)), ...(await holdChanges(release, false, context))]);
  if (!due.size) return unchanged("The holds are as wanted");
  return change(due, apply, `These holds would change: ${[...due.keys()].join(", ")}`);
}

export const held = defineState({
  summary: "Keep packages from being upgraded or removed.",
  notes: "dnf and yum need their versionlock plug-in, which the tests do not run.",
  args: { ...args, replace: optional(flag("Release every other package."), false) },
  async plan(given, context) {
    const names = [...wantedBy(given, context).keys()];
    const others = given.replace ? (await holdsOf(context).list(context)).filter((name) => !names.includes(name)) : [];
    return plan(names, others, context);
  },
});

export const unheld = defineState({
  summary: "Release held packages.",
  args: { ...args, all: optional(flag("Release every package."), false) },
  plan: async (given, context) =>
    plan([], given.all ? await holdsOf(context).list(context) : [...wantedBy(given, context).keys()], context),
});
