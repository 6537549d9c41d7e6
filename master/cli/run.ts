// `master run`, which is `salt-run`.
import { parseCallArguments } from "../../shared/cli/arguments.ts";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { UserError } from "../../shared/errors.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import { createPrinter, type Printer } from "../../shared/output/printer.ts";
import { whenReaderLeaves } from "../../shared/output/stdout.ts";
import { defuse } from "../../shared/output/style.ts";
import { orchestrations } from "../../shared/steps/orchestrations.ts";
import { str } from "../../shared/values/repr.ts";
import { isDict, type Value } from "../../shared/values/value.ts";
import type { Control } from "../control/method.ts";
import type * as cli from "./cli.control.ts";
import { operator, withDaemon } from "./daemon.ts";
import { argumentWords } from "./flags.ts";
import { checkTakesLogin, readLogin } from "./login.ts";
import type { RUN_FLAGS } from "./run.command.ts";

const leave = (): never => process.exit(0);

const field = (value: Value | undefined, name: string): Value | undefined =>
  isDict(value) ? value.get(name) : undefined;

/** As in Salt, a runner may give its status, and `{outputter, data}` says how to show `data`. */
export async function showOutcome({ value, retcode, output }: Outcome, printer?: Printer): Promise<number> {
  const outputter = field(value, "outputter");
  const data = field(value, "data");
  const shown = isDict(value) && value.size === 2 && outputter !== undefined ? (data ?? value) : value;
  const claimed = field(value, "retcode") ?? field(data, "retcode");
  const status = retcode || (typeof claimed === "number" ? claimed : 0);
  await printer?.print(shown, { output: typeof outputter === "string" ? outputter : output, retcode: status });
  return status >= 0 && status < 256 ? status : 1;
}

async function showDocs(daemon: Control, match: string | undefined, printer: Printer): Promise<number> {
  const docs = await daemon.call<typeof cli.docs>("cli.docs", { match });
  if (!docs.size) throw new UserError(`No runner matches '${match}'.`);
  if (printer.forScripts) await printer.print(docs);
  else for (const [name, text] of docs) printer.write(`${name}:\n${text}\n`);
  return 0;
}

function inBackground(jid: string): number {
  process.stdout.write(`Running in the background with job ID: ${jid}\n`);
  return 0;
}

export async function run({ name, words, flags, load }: Invocation<typeof RUN_FLAGS>): Promise<number> {
  const [runner, ...rest] = words;
  if (!runner && !flags.doc)
    throw new ExitError(`Give a runner, as in: ${name} manage.up\n'${name} -d' lists them.`, USAGE);
  if (flags.jid !== undefined && !/^\d{20}$/.test(flags.jid))
    throw new ExitError("--jid must be twenty digits.", USAGE);
  if (flags.jid !== undefined && flags.auth) throw new ExitError("With -a, the master gives the job its id.", USAGE);
  const { config } = await load();
  const printer = createPrinter(flags, config);
  if (!runner || flags.doc) return withDaemon(config, (daemon) => showDocs(daemon, runner, printer));

  const call = { function: runner, ...parseCallArguments(...argumentWords(rest, flags)) };
  const login = await readLogin(flags);
  if (orchestrations.has(runner) && !login) {
    const { runAttached, startRun } = await import("./runs.ts");
    const id = await startRun(config, call, flags.jid);
    if (flags.async) return inBackground(id);
    const outcome = await runAttached(config, id, { quiet: flags.quiet, colour: printer.colour });
    return showOutcome(outcome, flags.quiet ? undefined : printer);
  }
  const request = { call, user: operator(), jid: flags.jid, timeoutSeconds: flags.timeout, detach: flags.async, login };
  const onProgress = (line: unknown): void => {
    if (typeof line !== "string" || flags.quiet) return;
    // A stream of lines has no end of its own, so it ends with its reader.
    whenReaderLeaves(leave);
    printer.write(defuse(line));
  };
  const outcome = await withDaemon(config, async (daemon) => {
    await checkTakesLogin(daemon, login);
    return daemon.call<typeof cli.runner>("cli.runner", request, { onProgress });
  });
  if (!flags.async) return showOutcome(outcome, flags.quiet || outcome.output === "quiet" ? undefined : printer);
  return inBackground(str(outcome.value));
}
