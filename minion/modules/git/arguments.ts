import { flag, kind, listOf, optional, readAs, secret, text, unsupported } from "../../../shared/functions/args.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { absolutePath } from "../file/paths.ts";

/** A branch, tag, commit or remote. git would take one that starts with a dash for an option. */
export const refName = kind("a name that does not start with '-'", (value) => {
  const name = readAs(text(), value);
  return name && !name.startsWith("-") ? name : undefined;
});

export const commandWords = kind("text, or a list of words", (value) =>
  typeof value === "string" ? shellSplit(value) : readAs(listOf(text()), value),
);

export const asUser = {
  user: optional(text("The user that git runs as.")),
  password: secret(unsupported("it is for Windows alone.")),
};

export const identity = optional(listOf(text(), "Private SSH keys without a passphrase: paths, or salt:// URLs."));

export const login = {
  https_user: optional(secret(text("The user or token for an https:// URL. It is stored in the remote's URL."))),
  https_pass: optional(secret(text("That user's password."))),
};

export const output_encoding = optional(text("The encoding of git's output. Default UTF-8."));

export const source = {
  name: text("The repository's URL."),
  target: absolutePath("The folder of the clone."),
};

export const checkoutArguments = {
  remote: optional(refName("The remote's name."), "origin"),
  force_clone: optional(flag("Replace what the folder holds, if it is not a repository."), false),
  force_checkout: optional(flag("Check out even if that discards uncommitted changes or unnamed commits."), false),
  submodules: optional(flag("Keep submodules at their recorded commits."), false),
  ...asUser,
  identity,
  ...login,
  output_encoding,
};

export const cwd = absolutePath("The repository's folder.");

export const passedOn = {
  opts: optional(commandWords("More options for the subcommand."), []),
  git_opts: optional(commandWords("Options for git itself, such as `-c`."), []),
};

export const reporting = {
  ignore_retcode: optional(flag("Do not log a failure. It is still an error."), false),
  output_encoding,
};

export const usual = { ...asUser, ...reporting };
