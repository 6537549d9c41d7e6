// Runs a user's command line. This is the one place where a shell is used.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import type { Bound } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { accountOf } from "../../../shared/host/accounts.ts";
import { which } from "../../../shared/host/exec.ts";
import { renderText } from "../../../shared/render/pipeline.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellQuote, shellSplit } from "../../../shared/values/shell-words.ts";
import type { leading, trailing } from "./arguments.ts";

export type CommandOptions = Bound<typeof leading & typeof trailing> & { readonly python_shell?: boolean };

export type Ran = {
  readonly pid: number;
  /** Null for a command that was left running. */
  readonly retcode: number | null;
  readonly stdout: string;
  readonly stderr: string;
};

export type Finished = { readonly ran: Ran; readonly timedOut: boolean };

const LOCALE_PARTS =
  "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION";
const C_LOCALE = Object.fromEntries([...LOCALE_PARTS.split(" ").map((part) => [`LC_${part}`, "C"]), ["LANGUAGE", "C"]]);

/** What the user's profile sets. Only root can ask without a password. */
async function loginEnvironment(user: string, shell: string, context: Context): Promise<Record<string, string>> {
  if (process.getuid?.() !== 0 || !which("su")) return {};
  const show = "printf '\\0BEGIN\\0'; env -0; printf 'END\\0'";
  const { stdout } = await context.exec(["su", "-s", shell, "-l", "-c", show, "--", user], { timeoutSeconds: 60 });
  const entries = stdout.split("\0");
  const inside = entries.includes("END") ? entries.slice(entries.indexOf("BEGIN") + 1, entries.indexOf("END")) : [];
  return Object.fromEntries(inside.map((entry) => entry.split(/=(.*)/s)).filter(([name]) => name !== "PWD"));
}

function homeOf(user: string | undefined): string {
  const home = user ? accountOf(user)?.home : os.homedir();
  return home && fs.existsSync(home) ? home : "/";
}

async function environmentOf(options: CommandOptions, shell: string, context: Context): Promise<NodeJS.ProcessEnv> {
  const env: NodeJS.ProcessEnv = {
    NOTIFY_SOCKET: undefined,
    ...(options.reset_system_locale && C_LOCALE),
    ...(options.runas && (await loginEnvironment(options.runas, shell, context))),
    ...options.env,
  };
  if (options.prepend_path) env.PATH = `${options.prepend_path}:${env.PATH ?? process.env.PATH}`;
  return env;
}

function argvOf(command: string | string[], options: CommandOptions, shell: string, searchPath?: string): string[] {
  const isLine = typeof command === "string";
  let argv = isLine ? (options.python_shell ? [shell, "-c", command] : shellSplit(command)) : command;
  const [program] = argv;
  if (program === undefined) throw new UserError("The command is empty.");
  if (options.root) argv = ["chroot", options.root, ...argv];
  else if (!program.includes("/") && !which(program, searchPath)) {
    throw new UserError(`The program '${program}' is not installed, or not on PATH.`);
  } else if (path.isAbsolute(program) && !which(program))
    throw new UserError(`'${program}' is not there, or cannot be run.`);
  // One pipe for both outputs keeps their order.
  return options.redirect_stderr ? ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...argv] : argv;
}

function report(line: string, ran: Ran, options: CommandOptions, { log }: Context): void {
  const level = options.use_vt && options.output_loglevel !== "quiet" ? "info" : options.output_loglevel;
  if (level === "quiet") return;
  // Only the program is named: its arguments may be secrets.
  if (ran.retcode && !options.ignore_retcode)
    log.error(`The command '${line.trim().split(/\s/)[0]}' ended with status ${ran.retcode}`);
  const write = level === "all" || level === "garbage" ? log.trace : log[level === "profile" ? "debug" : level];
  if (ran.stdout) write(`stdout: ${ran.stdout}`);
  if (ran.stderr) write(`stderr: ${ran.stderr}`);
}

export async function runCommand(
  written: string | string[],
  options: CommandOptions,
  context: Context,
): Promise<Finished> {
  const render = async (text: string): Promise<string> =>
    options.template
      ? renderText(context, { source: text, path: "the command", saltenv: options.saltenv, renderer: options.template })
      : text;
  const command = typeof written === "string" ? await render(written) : await Promise.all(written.map(render));
  const cwd = options.cwd ? await render(options.cwd) : homeOf(options.runas);
  if (!path.isAbsolute(cwd)) throw new UserError(`'cwd' must be an absolute path, not '${cwd}'.`);
  const shell = options.shell ?? str(context.grains.get("shell") ?? "/bin/sh");
  const env = await environmentOf(options, shell, context);
  const result = await context.exec(argvOf(command, options, shell, env.PATH), {
    cwd,
    env,
    cleanEnv: options.clean_env,
    input: options.stdin_raw_newlines ? options.stdin : options.stdin?.replaceAll("\\n", "\n"),
    user: options.runas,
    group: options.group,
    umask: options.umask,
    timeoutSeconds: options.timeout,
    signal: context.job.signal,
    background: options.bg,
    keepName: true,
  });
  const { pid, status, timedOut } = result;
  if (options.bg) return { ran: { pid, retcode: null, stdout: "", stderr: "" }, timedOut };

  const tidy = (output: string): string => (options.rstrip ? output.trimEnd() : output);
  const isUtf8 = /^utf-?8$/i.test(options.output_encoding);
  const decode = (): string =>
    new TextDecoder(options.output_encoding.replace(/^latin-1$/i, "latin1")).decode(result.stdoutBytes);
  const output = tidy(isUtf8 ? result.stdout : decode());
  const line = typeof command === "string" ? command : command.map(shellQuote).join(" ");
  const stdout = timedOut ? `${output}\n${line} : Timed out after ${options.timeout} seconds`.trimStart() : output;
  const stderr = tidy(result.stderr);
  const excused =
    options.success_retcodes.includes(status) ||
    options.success_stdout.some((sign) => stdout.includes(sign)) ||
    options.success_stderr.some((sign) => stderr.includes(sign));
  const ran = { pid, retcode: timedOut ? 1 : excused ? 0 : status, stdout, stderr };
  const shown = options.hide_output ? { ...ran, stdout: "", stderr: "" } : ran;
  report(line, shown, options, context);
  return { ran: shown, timedOut };
}
