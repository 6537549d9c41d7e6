import fs from "node:fs";
import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { deferred, defineState, failed, type Report, unchanged } from "../../../shared/functions/state.ts";
import type { Data } from "../../../shared/values/value.ts";
import { absolutePath, isFolder } from "../file/paths.ts";
import { complaint, tool } from "../pkg/managers/manager.ts";
import { ifPossible } from "../pkg/possible.ts";
import * as arg from "./arguments.ts";
import { freeze, runPip, wouldInstall } from "./pip.ts";
import { create, createOptions, interpreterOf } from "./virtualenv.ts";

const args = {
  name: absolutePath("Its folder."),
  ...createOptions,
  requirements: arg.requirements,
  cwd: arg.cwd,
  pip_pkgs: optional(arg.requirementList("Packages to keep in it."), []),
  pip_upgrade: optional(flag("Move them to the newest versions that are allowed."), false),
  pip_ignore_installed: optional(flag("Install over what is there."), false),
  pip_exists_action: arg.existsAction,
  pip_no_cache_dir: optional(flag("Let pip use no cache."), false),
  pip_cache_dir: optional(text("The folder of pip's cache.")),
  pip_download: arg.gone,
  ...arg.indexOptions,
};

type Args = Bound<typeof args>;

const pipOptions = (given: Args): arg.PipOptions => ({
  ...given,
  bin_env: given.name,
  pkgs: given.pip_pkgs,
  upgrade: given.pip_upgrade,
  ignore_installed: given.pip_ignore_installed,
  exists_action: given.pip_exists_action,
  no_cache_dir: given.pip_no_cache_dir,
  cache_dir: given.pip_cache_dir,
});

const hasPackages = (given: Args): boolean => given.requirements.length + given.pip_pkgs.length > 0;
const exists = ({ name }: Args): boolean => fs.existsSync(interpreterOf(name));

async function pythonVersion({ name, user }: Args, context: Context): Promise<string> {
  const { stdout, stderr } = await tool(context, [interpreterOf(name), "--version"], { user, cwd: "/" });
  return (stdout || stderr).trim();
}

async function make(given: Args, context: Context): Promise<Record<string, Data>> {
  const wasThere = exists(given);
  const old = wasThere && {
    cleared_packages: await freeze(pipOptions(given), context),
    old: await pythonVersion(given, context),
  };
  try {
    await create(given.name, given, context);
  } catch (error) {
    // venv links the interpreter before it fails, and the next run would take that for a whole environment.
    if (!wasThere) fs.rmSync(interpreterOf(given.name), { force: true });
    throw error;
  }
  return { ...old, new: await pythonVersion(given, context) };
}

async function apply(given: Args, context: Context): Promise<Report> {
  const changes = !exists(given) || given.clear ? await make(given, context) : {};
  const comment = `The virtual environment ${given.name} ${changes.new ? "was made" : "is there"}`;
  if (!hasPackages(given)) return { changes, comment };
  const options = pipOptions(given);
  const before = await freeze(options, context);
  const result = await runPip(["install"], options, context);
  const after = await freeze(options, context);
  const only = (these: string[], those: string[]): string[] | "" => {
    const found = these.filter((line) => !those.includes(line));
    return found.length ? found : "";
  };
  const packages = { new: only(after, before), old: only(before, after) };
  if (packages.new || packages.old) changes.packages = packages;
  if (result.status !== 0) return { result: false, changes, comment: complaint("pip", result).message };
  return { changes, comment: `${comment}, and its packages ${changes.packages ? "were changed" : "are as wanted"}` };
}

async function predict(given: Args, context: Context): Promise<Report> {
  const subject = `The virtual environment ${given.name}`;
  if (!exists(given) || given.clear) return { changes: { new: given.name }, comment: `${subject} would be made` };
  const due = await ifPossible(() => wouldInstall(pipOptions(given), context));
  if (due?.size === 0) return { result: true, comment: `${subject} is there, and its packages are as wanted` };
  const added = due ? [...due].map((pair) => pair.join("==")) : [...given.pip_pkgs, ...given.requirements];
  return { changes: { packages: { new: added, old: "" } }, comment: `${subject} would get packages` };
}

export const managed = defineState({
  summary: "Keep a Python virtual environment, with packages in it.",
  notes: "Tested against Python's venv; the virtualenv program is called as it documents.",
  args,
  aliases: { virtualenv_bin: "venv_bin", pip_download_cache: "pip_cache_dir" },
  plan(given, context) {
    const { name, clear } = given;
    const isOther =
      isFolder(name) &&
      fs.readdirSync(name).length > 0 &&
      !["pyvenv.cfg", "bin/activate"].some((file) => fs.existsSync(`${name}/${file}`));
    if (clear && isOther) return failed(`${name} is not a virtual environment, so it is not cleared.`);
    if (exists(given) && !clear && !hasPackages(given)) return unchanged(`The virtual environment ${name} is there`);
    return deferred(
      () => predict(given, context),
      (write) => apply(given, write),
    );
  },
});

export { managed as manage };
