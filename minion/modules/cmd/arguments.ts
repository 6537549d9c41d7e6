import {
  anyValue,
  dict,
  either,
  flag,
  integer,
  kind,
  listOf,
  number,
  oneOf,
  optional,
  readAs,
  secret,
  text,
  unsupported,
  words,
} from "../../../shared/functions/args.ts";
import { LEVELS } from "../../../shared/host/log.ts";
import { str } from "../../../shared/values/repr.ts";
import { asList, isDict } from "../../../shared/values/value.ts";

export const command = either(text(), listOf(text()), "The command: a line, or a list of its words.");

export const variables = kind("a mapping, or a list of mappings", (value) => {
  const parts = value === "" ? [] : asList(value);
  if (!parts.every(isDict)) return undefined;
  return Object.fromEntries(parts.flatMap((part) => [...part].map(([name, one]) => [str(name), str(one ?? "")])));
});

const octal = kind("octal digits, such as 022", (value) =>
  /^0*[0-7]{1,3}$/.test(str(value)) ? Number.parseInt(str(value), 8) : undefined,
);

const statuses = kind("a list of whole numbers", (value) => readAs(listOf(integer()), readAs(words(), value) ?? value));

export const pythonShell = optional(
  flag("Use the shell. It is the default when the function is the job's own, and not in a template or `module.run`."),
);

const windowsOnly = unsupported("it is for Windows.");

/** Salt's positional order is kept as far as `python_shell`, which follows these. */
export const leading = {
  cwd: optional(text("The folder to run in. Default: the user's home.")),
  stdin: optional(secret(text("Its standard input. `\\n` in it is a line break unless `stdin_raw_newlines`."))),
  runas: optional(text("The user to run as, with that user's login environment.")),
  group: optional(text("The group to run as.")),
  shell: optional(text("The shell. Default: the `shell` grain.")),
};

export const trailing = {
  env: optional(secret(variables("More environment variables."))),
  clean_env: optional(flag("Give it only the variables of `env`."), false),
  template: optional(oneOf(["jinja", "py"], "Render the command and `cwd`, or the script, first.")),
  rstrip: optional(flag("Drop white space from the end of the output."), true),
  umask: optional(octal("Its umask.")),
  output_encoding: optional(text("The encoding of its output."), "utf-8"),
  output_loglevel: optional(
    oneOf(LEVELS, "The level that its output is logged at; with `quiet` the command is not logged either."),
    "debug",
  ),
  hide_output: optional(flag("Leave its output out of the result."), false),
  timeout: optional(number("Seconds after which it, and all it started, is killed.")),
  reset_system_locale: optional(flag("Run it in the C locale."), true),
  ignore_retcode: optional(flag("Do not fail the job, or log, when it fails."), false),
  saltenv: optional(text("The environment of the script, and of what a template imports.")),
  bg: optional(flag("Start it and do not wait."), false),
  prepend_path: optional(text("Folders to put before its PATH.")),
  success_retcodes: optional(statuses("More exit statuses that mean success."), []),
  success_stdout: optional(words("It succeeded if its output holds one of these."), []),
  success_stderr: optional(words("It succeeded if its error output holds one of these."), []),
  stdin_raw_newlines: optional(flag("Leave `\\n` in `stdin` as it is."), false),
  redirect_stderr: optional(flag("Mix its error output into its output."), false),
  root: optional(text("A folder to run it in as its root, through chroot.")),
  use_vt: optional(flag("Log its output at the level `info`. It gets no terminal."), false),
  password: windowsOnly,
  encoded_cmd: windowsOnly,
};

export const scriptArguments = {
  args: optional(either(text(), listOf(text()), "Its arguments: a line, or a list of words.")),
  defaults: optional(dict("Variables for its template.")),
  context: optional(dict("Variables for its template, over `defaults`.")),
};

export const stateful = optional(
  anyValue(
    "Read what changed from its output: JSON, or a last line such as `changed=yes comment='x'`. `[{test_name: COMMAND}]` also gives a command for dry runs.",
  ),
  false,
);
