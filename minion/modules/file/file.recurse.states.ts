import { messageOf, UserError } from "../../../shared/errors.ts";
import { type Bound, either, flag, oneOf, optional, unsupported } from "../../../shared/functions/args.ts";
import {
  type ApplyContext,
  change,
  defineState,
  failed,
  type Plan,
  type Report,
  type StateContext,
  unchanged,
} from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { outermost, strangersIn } from "./clean.ts";
import { isFolder, remove, statOf } from "./paths.ts";
import {
  driftFrom,
  isEmpty,
  makeFolder,
  octalMode,
  ownerArguments,
  setPermissions,
  windowsArguments,
} from "./permissions.ts";
import { placeArguments, planFile } from "./place.ts";
import { type ServedTree, servedTree, treeArguments } from "./served-tree.ts";
import { servedSource } from "./source.ts";
import { planLink } from "./symlink.ts";
import { render, templateArguments } from "./template.ts";

const recurseArguments = {
  ...treeArguments,
  ...ownerArguments,
  ...templateArguments,
  clean: optional(
    flag("Remove what the source lacks, but for the paths of the file states that this one requires."),
    false,
  ),
  dir_mode: optional(octalMode("The mode of folders.")),
  file_mode: optional(either(octalMode("The mode of files, or `keep` for each source's."), oneOf(["keep"]))),
  sym_mode: optional(octalMode("The mode of folders that are made for links.")),
  replace: optional(flag("Replace what existing files hold."), true),
  force_symlinks: optional(flag("Replace what is in the way of a link."), false),
  backup: placeArguments.backup,
  show_changes: placeArguments.show_changes,
  keep_source: optional(flag("It concerns downloads, as in file.managed: the folder ends up the same."), true),
  makedirs: optional(flag("The folders above it are made either way, as in Salt."), true),
  mode: unsupported("use file_mode and dir_mode."),
  ...windowsArguments,
};

type Recurse = Bound<typeof recurseArguments>;

/** With `clean`, a path of the wrong kind goes, and `plan` then finds nothing there. */
const replacing = (file: string, diff: string, plan: () => Plan | Promise<Plan>): Plan =>
  change({ diff }, async (context) => {
    remove(file);
    const next = await plan();
    return next.kind === "change" ? next.apply(context) : next;
  });

function planFolder(folder: string, args: Recurse): Plan {
  const wanted = { ...args, mode: args.dir_mode };
  const stats = statOf(folder);
  if (!stats) return change({ [folder]: { directory: "new" } }, () => makeFolder(folder, wanted));
  if (!stats.isDirectory()) {
    if (!args.clean || folder === args.name) return failed("It is there, and is not a folder.");
    return replacing(folder, "Replaced file with a directory", () => planFolder(folder, args));
  }
  const drift = driftFrom(wanted)(stats);
  if (isEmpty(drift)) return unchanged("");
  return change({ [folder]: drift }, () => {
    setPermissions(folder, wanted);
    return { changes: { [folder]: drift, ...drift } };
  });
}

async function planServed(file: string, url: string, args: Recurse, context: StateContext): Promise<Plan> {
  if (args.clean && args.replace && isFolder(file)) {
    return replacing(file, "Replaced directory with a new file", () => planServed(file, url, args, context));
  }
  const source = await servedSource(url, context);
  if (!source) return failed(`${url} is listed, but cannot be read.`);
  const wanted = { ...args, isCopy: true, mode: args.file_mode === "keep" ? source.mode : args.file_mode };
  if (!args.replace && statOf(file)) return planFile(file, undefined, wanted, context);
  return planFile(
    file,
    args.template ? Buffer.from(await render(file, source, wanted, context)) : source,
    wanted,
    context,
  );
}

async function plansFor(tree: ServedTree, args: Recurse, context: StateContext): Promise<Map<string, Plan>> {
  const plans = new Map(tree.folders.map((folder) => [folder, planFolder(folder, args)]));
  for (const [file, target] of tree.links) {
    plans.set(
      file,
      planLink(file, { ...args, target, force: args.force_symlinks, makedirs: true, mode: args.sym_mode }),
    );
  }
  for (const [file, url] of tree.files) {
    plans.set(
      file,
      await planServed(file, url, args, context).catch((error) =>
        error instanceof UserError ? failed(error.message) : Promise.reject(error),
      ),
    );
  }
  return new Map([...plans].filter(([, plan]) => plan.kind !== "unchanged"));
}

async function applyAll(
  plans: Map<string, Plan>,
  removed: string[],
  name: string,
  context: ApplyContext,
): Promise<Report> {
  const changes: Record<string, Data> = {};
  // Salt does not list the making of the folder itself beside what it puts there.
  const unlisted = plans.size > 1 && !statOf(name) ? name : undefined;
  for (const [file, plan] of plans) {
    try {
      const report = plan.kind === "change" ? await plan.apply(context) : undefined;
      if (report?.result === false) throw new UserError(report.comment ?? "");
      if (file !== unlisted) changes[file] = report?.changes ?? plan.changes;
    } catch (error) {
      return { result: false, changes, comment: `${file}: ${messageOf(error)}` };
    }
  }
  for (const file of removed) remove(file);
  return { changes: { ...changes, removed: removed.length ? removed : undefined }, comment: `Updated ${name}` };
}

export const recurse = defineState({
  summary: "Keep a folder like one in the file roots.",
  notes: "Every file is planned first, so a template that does not render leaves the whole folder as it was.",
  args: recurseArguments,
  aliases: { show_diff: "show_changes", owner: "user" },
  async plan(args, context) {
    const { name } = args;
    const tree = await servedTree(args, context);
    const plans = await plansFor(tree, args, context);
    const failures = [...plans].filter(([, plan]) => plan.kind === "failed");
    if (failures.length) return failed(failures.map(([file, { comment }]) => `${file}: ${comment}`).join("\n"));
    const own = [...tree.files.keys(), ...tree.links.keys(), ...tree.folders];
    const removed = args.clean ? outermost(await strangersIn(name, own, args.exclude_pat, context)) : [];
    if (!plans.size && !removed.length) return unchanged(`The folder ${name} is in the correct state`);
    const predicted = Object.fromEntries([...plans].map(([file, plan]) => [file, plan.changes]));
    const comment = [`The folder ${name} would be changed`, ...removed.map((file) => `${file} would be removed`)].join(
      "\n",
    );
    return change(predicted, (write) => applyAll(plans, removed, name, write), comment);
  },
});
