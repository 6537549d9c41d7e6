import path from "node:path";
import { type Bound, flag, optional, text, unsupported, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { setting } from "../../../shared/functions/setting.ts";
import { type ExecResult, which } from "../../../shared/host/exec.ts";
import { tool } from "../pkg/managers/manager.ts";
import { user } from "./arguments.ts";

export const createOptions = {
  venv_bin: optional(
    text("The program that makes it, or `venv`. Default: virtualenv if it is installed, else Python's venv."),
  ),
  system_site_packages: optional(flag("Let it see the system's packages."), false),
  distribute: unsupported("virtualenv no longer has this option."),
  clear: optional(flag("Empty it and start again."), false),
  python: optional(text("The interpreter. Default: python3.")),
  extra_search_dir: optional(words("virtualenv: folders with wheels of pip and setuptools."), []),
  never_download: optional(flag("virtualenv: download nothing. venv never does."), false),
  prompt: optional(text("Its name in a shell's prompt.")),
  user,
};

export const interpreterOf = (folder: string): string => path.join(folder, "bin/python");

export async function create(
  folder: string,
  options: Bound<typeof createOptions>,
  context: Context,
): Promise<ExecResult> {
  const { python, prompt } = options;
  const chosen =
    options.venv_bin ?? (await setting(context, "venv_bin")) ?? (which("virtualenv") ? "virtualenv" : "venv");
  const own = [
    ...(python ? [`--python=${python}`] : []),
    ...options.extra_search_dir.map((one) => `--extra-search-dir=${one}`),
    ...(options.never_download ? ["--never-download"] : []),
  ];
  const argv = [
    ...(/(^|\/)(py)?venv[\d.-]*$/.test(chosen) ? [python ?? "python3", "-m", "venv"] : [chosen, ...own]),
    ...(options.system_site_packages ? ["--system-site-packages"] : []),
    ...(options.clear ? ["--clear"] : []),
    ...(prompt ? [`--prompt=${prompt}`] : []),
  ];
  return tool(context, [...argv, folder], { user: options.user, cwd: "/" });
}
