import { UserError } from "../../../shared/errors.ts";
import { flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import {
  defineFunction,
  type FunctionDefinition,
  type WithStatus,
  withStatus,
} from "../../../shared/functions/function.ts";
import { readIfThere } from "../../../shared/host/atomic.ts";
import { which as findProgram } from "../../../shared/host/exec.ts";
import type { Data } from "../../../shared/values/value.ts";
import { command, leading, pythonShell, scriptArguments, trailing } from "./arguments.ts";
import { type CommandOptions, type Finished, type Ran, runCommand } from "./run.ts";
import { runScript, withProgram } from "./script.ts";

type Pick = (ran: Ran) => Data;
const common = { ...leading, python_shell: pythonShell, ...trailing };

/** What an operator types gets a shell. A template's text may come from a minion, so it gets one only by asking. */
const withShell = <Options extends CommandOptions>(options: Options, { job }: Context): Options => ({
  ...options,
  python_shell: options.python_shell ?? job.function?.startsWith("cmd."),
});

const outcome = ({ ran }: Finished, options: CommandOptions, pick: Pick): WithStatus =>
  withStatus(pick(ran), options.ignore_retcode ? 0 : (ran.retcode ?? 0));

const runner = (summary: string, pick: Pick, fixed: Partial<CommandOptions> = {}): FunctionDefinition =>
  defineFunction({
    summary,
    args: { cmd: command, ...common, raise_err: optional(flag("Stop with an error if it fails."), false) },
    async run(args, context) {
      const finished = await runCommand(args.cmd, withShell({ ...args, ...fixed }, context), context);
      const { retcode, stdout, stderr } = finished.ran;
      if (args.raise_err && retcode && !args.ignore_retcode) {
        throw new UserError(`The command ended with status ${retcode}: ${stderr || stdout}`);
      }
      return outcome(finished, args, pick);
    },
  });

const output: Pick = (ran) => ran.stdout;
const whole: Pick = (ran) => ran;
const status: Pick = (ran) => ran.retcode;

export const run = runner("Run a command, and give its output and error output together.", output, {
  redirect_stderr: true,
});
export const shell = runner("Like `cmd.run`, always through the shell.", output, {
  redirect_stderr: true,
  python_shell: true,
});
export const run_stdout = runner("Run a command, and give its output.", output);
export const run_stderr = runner("Run a command, and give its error output.", (ran) => ran.stderr);
export const run_all = runner("Run a command, and give its pid, retcode, stdout and stderr.", whole);
export const retcode = runner("Run a command, and give its exit status.", status);
export const run_bg = runner("Start a command, and give its pid.", ({ pid }) => ({ pid }), { bg: true });

const { root: _root, ...rootless } = common;

export const run_chroot = defineFunction({
  summary: "Like `cmd.run_all`, with another folder as the root.",
  notes: "It mounts nothing there.",
  args: { root: text("The new root."), cmd: command, ...rootless },
  run: async (args, context) =>
    outcome(await runCommand(args.cmd, { ...args, python_shell: args.python_shell ?? true }, context), args, whole),
});

const { args: scriptArgs, ...templateArguments } = scriptArguments;

const scriptRunner = (summary: string, pick: Pick): FunctionDefinition =>
  defineFunction({
    summary,
    args: { source: text("A salt://, http(s):// or local path."), args: scriptArgs, ...common, ...templateArguments },
    run: async (args, context) => outcome(await runScript(args.source, withShell(args, context), context), args, pick),
  });

export const script = scriptRunner("Fetch a script and run it. Gives what `cmd.run_all` does.", whole);
export const script_retcode = scriptRunner("Fetch a script, run it, and give its exit status.", status);

const { cwd, ...afterCwd } = common;

const codeRunner = (summary: string, pick: Pick): FunctionDefinition =>
  defineFunction({
    summary,
    args: {
      lang: text("The interpreter."),
      code: text("The program."),
      cwd,
      args: optional(listOf(text(), "Its arguments."), []),
      ...afterCwd,
    },
    run: (args, context) =>
      withProgram(args.code, "", args, context, async (file) => {
        return outcome(await runCommand([args.lang, file, ...args.args], args, context), args, pick);
      }),
  });

export const exec_code = codeRunner("Run a program's text in an interpreter, and give its output.", output);
export const exec_code_all = codeRunner(
  "Run a program's text in an interpreter. Gives what `cmd.run_all` does.",
  whole,
);

export const which = defineFunction({
  summary: "Where a program is, or None.",
  effect: "reads",
  args: { cmd: text("The program.") },
  run: ({ cmd }) => findProgram(cmd),
});

export const which_bin = defineFunction({
  summary: "Where the first of some programs is, or None.",
  effect: "reads",
  args: { cmds: listOf(text(), "The programs.") },
  run: ({ cmds }) => cmds.map((one) => findProgram(one)).find(Boolean),
});

export const has_exec = defineFunction({
  summary: "Whether a program is installed.",
  effect: "reads",
  args: { cmd: text("The program.") },
  run: ({ cmd }) => findProgram(cmd) !== undefined,
});

export const shells = defineFunction({
  summary: "The shells that /etc/shells lists.",
  effect: "reads",
  args: {},
  run: () =>
    readIfThere("/etc/shells")
      ?.toString()
      .match(/^\/\S+/gm) ?? [],
});
