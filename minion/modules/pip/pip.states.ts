import { withoutCredentials } from "../../../shared/files/url.ts";
import { text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { change, deferred, defineState, type Report, unchanged } from "../../../shared/functions/state.ts";
import { complaint } from "../pkg/managers/manager.ts";
import { ifPossible } from "../pkg/possible.ts";
import * as arg from "./arguments.ts";
import { installedVersions, installPackages, listPackages, runPip, upgradeAll, wouldInstall } from "./pip.ts";
import { canonical, isMet, projectOf } from "./requirements.ts";

/** Salt names the packages that were asked for, as they were written. Dependencies show when nothing else does. */
function changesOf(changed: ReadonlyMap<string, string>, options: arg.PipOptions): Record<string, string | boolean> {
  if (!changed.size) return {};
  const { pkgs = [], requirements = [], editable = [] } = options;
  if (requirements.length || editable.length) {
    return { ...(requirements.length && { requirements: true }), ...(editable.length && { editable: true }) };
  }
  const asked = pkgs.flatMap((one) => projectOf(one) ?? []).filter((name) => changed.has(canonical(name)));
  const names = asked.length && pkgs.every(projectOf) ? asked : [...changed.keys()];
  return Object.fromEntries(names.map((name) => [`${name}==${changed.get(canonical(name))}`, "Installed"]));
}

const listed = (versions: ReadonlyMap<string, string>): string =>
  [...versions].map((pair) => pair.join("==")).join(", ");

const SATISFIED = "The Python packages are installed as wanted";

async function predict(options: arg.PipOptions, context: Context): Promise<Report> {
  const due = await ifPossible(() => wouldInstall(options, context));
  if (due?.size === 0) return { result: true, comment: SATISFIED };
  if (due) return { changes: changesOf(due, options), comment: `Would be installed: ${listed(due)}` };
  const all = [options.pkgs, options.requirements, options.editable]
    .flatMap((some) => some ?? [])
    .map(withoutCredentials);
  return { changes: new Map(all.map((one) => [one, "Installed"])), comment: `pip would be run for: ${all.join(", ")}` };
}

async function install(
  options: arg.PipOptions,
  before: ReadonlyMap<string, string>,
  context: Context,
): Promise<Report> {
  const { changed, after, error } = await installPackages(options, before, context);
  const changes = changesOf(changed, options);
  if (error) return { result: false, changes, comment: error };
  // With --root or --prefix a package lands where pip does not list it, so only one that it lists can be wrong.
  const wrong = options.pkgs?.filter(
    (one) => after.has(canonical(projectOf(one) ?? "")) && isMet(one, after) === false,
  );
  if (wrong?.length) {
    return {
      result: false,
      changes,
      comment: `pip left another version in the place of ${wrong.join(", ")}. Set upgrade: True.`,
    };
  }
  return { changes, comment: changed.size ? `Installed: ${listed(changed)}` : SATISFIED };
}

export const installed = defineState({
  summary: "Keep Python packages installed.",
  notes:
    "A dry run asks pip what it would do. A pip before 22.2 cannot say, so there it counts as a change unless plain versions settle it.",
  args: { name: text("A requirement, such as `django >= 4, < 5`, a path or a URL."), ...arg.installOptions },
  aliases: arg.INSTALL_ALIASES,
  async plan(args, context) {
    const hasFiles = args.requirements.length > 0 || args.editable.length > 0;
    const wanted = args.pkgs ?? (hasFiles ? [] : [args.name]);
    wanted.forEach(projectOf);
    if (!wanted.length && !hasFiles) return unchanged("No packages are listed");
    const before = await ifPossible(() => installedVersions(args, context));
    const isForced = args.upgrade || args.force_reinstall || args.ignore_installed;
    if (before && !isForced && !hasFiles && wanted.every((one) => isMet(one, before))) return unchanged(SATISFIED);
    const isRepository = (one: string): boolean => /[#&]egg=/.test(one);
    const options = {
      ...args,
      pkgs: wanted.filter((one) => isForced || !before || !isRepository(one) || !isMet(one, before)),
    };
    return deferred(
      () => predict(options, context),
      async (write) => install(options, before ?? (await installedVersions(options, write)), write),
    );
  },
});

export const removed = defineState({
  summary: "Keep a Python package off the machine.",
  args: {
    name: text("The package."),
    requirements: arg.requirements,
    ...arg.where,
    ...arg.connection,
    use_vt: arg.useVt,
  },
  async plan(args, context) {
    const project = projectOf(args.name) ?? args.name;
    const isThere = async (now: Context): Promise<boolean> => {
      const have = await installedVersions(args, now);
      return have.has(canonical(project)) && isMet(args.name, have) !== false;
    };
    const known = await ifPossible(() => isThere(context));
    const absent = `${args.name} is not installed`;
    if (known === false) return unchanged(absent);
    const apply = async (write: Context): Promise<Report> => {
      if (!known && !(await isThere(write))) return { changes: {}, comment: absent };
      const result = await runPip(["uninstall", "--yes"], { ...args, pkgs: [project] }, write);
      if (result.status !== 0) throw complaint("pip", result);
      if (await isThere(write))
        return { result: false, comment: `pip left ${args.name} in place. ${result.stdout}${result.stderr}`.trim() };
      return { comment: `${args.name} was removed` };
    };
    return change({ [args.name]: "Removed" }, apply, `${args.name} would be removed`);
  },
});

export const uptodate = defineState({
  summary: "Upgrade every Python package that has a newer version.",
  args: { name: text("Only a label."), ...arg.where, use_vt: arg.useVt },
  plan: (args, context) =>
    deferred(
      async () => {
        const outdated = await ifPossible(() => listPackages(args, context, "--outdated"));
        if (outdated?.length === 0) return { result: true, comment: "There is nothing to upgrade" };
        const changes = outdated?.map((one) => [one.name, { old: one.version, new: one.latest_version }] as const);
        return { changes: new Map(changes), comment: "The Python packages would be upgraded" };
      },
      async (write) => {
        const { changes, error } = await upgradeAll(args, write);
        const comment = changes.size ? `Upgraded: ${[...changes.keys()].join(", ")}` : "There is nothing to upgrade";
        return { result: !error, changes, comment: error ?? comment };
      },
    ),
});
