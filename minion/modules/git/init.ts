import { type Bound, optional, text } from "../../../shared/functions/args.ts";
import type { Git } from "./git.ts";

export const initArguments = {
  template: optional(text("The folder of templates to start from.")),
  separate_git_dir: optional(text("Where to keep the repository's own files.")),
  shared: optional(text("Who else may write to it: `group`, `all` or a mode, as git's `--shared`.")),
};

export function initialise(
  git: Git,
  folder: string,
  args: Bound<typeof initArguments> & { readonly bare: boolean; readonly opts?: readonly string[] },
): Promise<string> {
  // YAML reads the mode 0660 as 660, and git takes it for a mode only with its zero.
  const shared = args.shared?.toLowerCase().replace(/^[1-7][0-7]{2}$/, "0$&");
  const values = { template: args.template, "separate-git-dir": args.separate_git_dir, shared };
  const flags = Object.entries(values).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  return git.run("init", ...(args.bare ? ["--bare"] : []), ...flags, ...(args.opts ?? []), "--", folder);
}
