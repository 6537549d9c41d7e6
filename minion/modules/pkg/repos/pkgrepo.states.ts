import { messageOf, UserError } from "../../../../shared/errors.ts";
import { withoutCredentials } from "../../../../shared/files/url.ts";
import { text } from "../../../../shared/functions/args.ts";
import type { Context } from "../../../../shared/functions/context.ts";
import { change, defineState, type Plan, type Report, unchanged } from "../../../../shared/functions/state.ts";
import { managerOf, markStale } from "../system.ts";
import { type Edit, removal, settings } from "./arguments.ts";
import { repositoriesOf } from "./choose.ts";

const name = text("For apt, its line: `deb [OPTIONS] URI SUITE COMPONENTS`. For dnf, yum and zypper, its id.");

function planEdit(edit: Edit | undefined, repository: string, done: string): Plan {
  const subject = `The repository '${withoutCredentials(repository)}'`;
  if (!edit) return unchanged(`${subject} is ${done} already`);
  const apply = async (context: Context): Promise<Report> => {
    await edit.apply(context);
    markStale(context);
    const problem = await edit.afterwards?.(context).then(() => undefined, messageOf);
    const comment = `${subject} was ${done}${problem ? `, but the index could not be refreshed. ${problem}` : ""}`;
    return { result: !problem, changes: edit.changes, comment };
  };
  return change(edit.changes, apply, `${subject} would be ${done}`);
}

export const managed = defineState({
  summary: "Keep a package repository, with its key.",
  notes:
    "An apt key goes into the line's `signed-by` file, or else into /etc/apt/trusted.gpg.d; neither gpg nor apt-key is needed. " +
    "apt's .sources files are not read. Launchpad's key look-up and `copr` follow their documentation and are not tested.",
  args: { name, ...settings },
  async plan(args, context) {
    if (args.enabled !== undefined && args.disabled !== undefined)
      throw new UserError("Give enabled or disabled, not both.");
    if (args.options.has("repo"))
      throw new UserError("There is no argument 'repo'. The repository is the state's name.");
    const wanted = { ...args, disabled: args.disabled ?? args.enabled === false };
    const plan = planEdit(await repositoriesOf(context).planSet(args.name, wanted, context), args.name, "configured");
    const unused = managerOf(context).name === "apt" ? [...args.options.keys()] : [];
    return unused.length ? { ...plan, warnings: [`apt has no use for: ${unused.join(", ")}`] } : plan;
  },
});

export const absent = defineState({
  summary: "Keep a package repository off the machine.",
  args: { name, ...removal },
  plan: (args, context) =>
    planEdit(repositoriesOf(context).planRemoval(args.name, args, context), args.name, "removed"),
});
