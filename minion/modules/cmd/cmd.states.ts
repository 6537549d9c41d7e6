import { type Bound, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import {
  change,
  deferred,
  defineState,
  type Plan,
  type Report,
  type StateDefinition,
  unchanged,
} from "../../../shared/functions/state.ts";
import { lookup } from "../../../shared/values/path.ts";
import { str } from "../../../shared/values/repr.ts";
import { isList, truthy } from "../../../shared/values/value.ts";
import { leading, scriptArguments, stateful, trailing } from "./arguments.ts";
import { type Finished, runCommand } from "./run.ts";
import { runScript, ScriptFetchError } from "./script.ts";
import { reinterpret } from "./stateful.ts";

const commandArguments = {
  name: text("The command line."),
  ...leading,
  ...trailing,
  stateful,
  ignore_timeout: optional(flag("A command that ran out of time succeeded."), false),
};

const scriptStateArguments = {
  ...commandArguments,
  name: text("The script's source, or a name followed by its arguments."),
  source: optional(text("A salt://, http(s):// or local path.")),
  ...scriptArguments,
};

type Command = Bound<typeof commandArguments>;

function reportOf({ ran, timedOut }: Finished, { name, stateful, ignore_timeout, timeout }: Command): Report {
  const changes = timedOut && ignore_timeout ? { ...ran, retcode: 0 } : ran;
  if (truthy(stateful) && !timedOut) return reinterpret(changes);
  const cause = ran.stderr.split("\n").at(-1);
  const failure = `ended with status ${ran.retcode}${cause ? `: ${cause}` : ""}`;
  const how = timedOut ? `was killed after ${timeout} s` : ran.retcode ? failure : "run";
  return { result: !changes.retcode, changes, comment: `Command "${name}" ${how}` };
}

function reportUnfetched(error: unknown): Report {
  if (!(error instanceof ScriptFetchError)) throw error;
  return {
    result: false,
    changes: { pid: 0, retcode: 1, stdout: "", stderr: "", cache_error: true },
    comment: error.message,
  };
}

function planOf(args: Command, start: (name: string, context: Context) => Promise<Finished>, context: Context): Plan {
  const apply = (write: Context): Promise<Report> =>
    start(args.name, write).then((finished) => reportOf(finished, args), reportUnfetched);
  const testName = isList(args.stateful) ? lookup(args.stateful, "test_name") : undefined;
  if (!testName) return change({}, apply, `Command "${args.name}" would be run`);
  return deferred(async () => {
    const report = reportOf(await start(str(testName), context), args);
    return { ...report, result: report.result && (report.changes instanceof Map ? null : true) };
  }, apply);
}

const planCommand = (args: Command, context: Context): Plan =>
  planOf(args, (name, at) => runCommand(name, { ...args, python_shell: true }, at), context);

function planScript(args: Bound<typeof scriptStateArguments>, context: Context): Plan {
  const start = (name: string, at: Context): Promise<Finished> => {
    const [first = "", rest] = name.split(/ (.*)/s);
    return runScript(args.source ?? first, { ...args, args: args.args ?? rest, python_shell: true }, at);
  };
  return planOf(args, start, context);
}

const idle = (): Plan => unchanged("Nothing that it watches has changed");

export const run = defineState({
  summary: "Run a command through the shell.",
  args: commandArguments,
  plan: planCommand,
  onWatch: planCommand,
});

export const wait: StateDefinition<typeof commandArguments> = {
  ...run,
  summary: "Run a command only when a watched state has changed.",
  plan: idle,
};

export const watch = wait;

export const script = defineState({
  summary: "Fetch a script and run it.",
  args: scriptStateArguments,
  plan: planScript,
  onWatch: planScript,
});

export const wait_script: StateDefinition<typeof scriptStateArguments> = {
  ...script,
  summary: "Fetch a script and run it, only when a watched state has changed.",
  plan: idle,
};
