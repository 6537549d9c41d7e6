// `master orch`, `master runs ...` and `salt-run state.orch`.
import { parseCallArguments } from "../../shared/cli/arguments.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import type { Outcome } from "../../shared/functions/call.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { createPrinter, type OUTPUT_FLAGS, type Printer } from "../../shared/output/printer.ts";
import { defuse } from "../../shared/output/style.ts";
import { str } from "../../shared/values/repr.ts";
import { type Data, isDict, isList, toValue, truthy } from "../../shared/values/value.ts";
import type * as runs from "../runs/runs.control.ts";
import type { RunState } from "../runs/runs.ts";
import { RunView, type StepView } from "../runs/view.ts";
import { operator, withDaemon } from "./daemon.ts";
import type { CANCEL_FLAGS, LIST_FLAGS, ORCH_FLAGS, RESUME_FLAGS } from "./runs.command.ts";
import { attach, howToGoOn } from "./runs-attach.ts";
import { stepList } from "./runs-display.ts";
import { condition, describeLocks, heading, runTable, stamp, verdict } from "./runs-format.ts";

const DEFAULT_LIMIT = 20;

/** The errors of a run in which no step could tell them. */
function errorsOf({ value }: Outcome): string[] {
  const byMaster = isDict(value) && value.has("outputter") ? value.get("data") : value;
  const [results = null] = isDict(byMaster) ? byMaster.values() : [value];
  if (isDict(results)) return [];
  return (isList(results) ? results : [results]).flatMap((error) =>
    str(error)
      .split("\n")
      .map((line) => defuse(line)),
  );
}

const printOutcome = (printer: Printer, { value, output, retcode }: Outcome): Promise<void> =>
  printer.print(value, { output, retcode });

/** Shows the steps. If the whole result is wanted too, it gets standard output, and the steps standard error. */
async function watch(config: Config, id: string, flags: Flags<typeof OUTPUT_FLAGS>, isDry = false): Promise<number> {
  const printer = createPrinter(flags, config);
  const inFull =
    isDry || [flags.out, flags.outFile, flags.stateOutput, flags.stateVerbose].some((one) => one !== undefined);
  const stream = inFull ? process.stderr : process.stdout;
  const colour = printer.colour && (stream.isTTY || flags.forceColour);
  const outcome = await attach(config, id, { stream, colour, explain: inFull ? undefined : errorsOf });
  if (inFull) await printOutcome(printer, outcome);
  return outcome.retcode ? 1 : 0;
}

export const startRun = (config: Config, call: Call, id?: string): Promise<string> =>
  withDaemon(
    config,
    (daemon) => daemon.call<typeof runs.start>("runs.start", { call, user: operator(), id }),
    () => "'master runs list' shows whether the run began.",
  );

function detached(id: string): number {
  process.stdout.write(`${id}\n`);
  if (process.stdout.isTTY) process.stderr.write(`${howToGoOn(id)}\n`);
  return 0;
}

export async function orch({
  words: [sls = "", ...rest],
  flags,
  load,
}: Invocation<typeof ORCH_FLAGS>): Promise<number> {
  const { args, kwargs } = parseCallArguments(rest);
  if (args.length) throw new ExitError("Give SLS files as one word with commas, and all else as NAME=VALUE.", USAGE);
  if (flags.test) kwargs.set("test", true);
  if (flags.lock !== undefined) kwargs.set("lock", flags.lock);
  const { config } = await load();
  // A bad output flag is found before anything starts.
  createPrinter(flags, config);
  const id = await startRun(config, { function: "state.orchestrate", args: [sls], kwargs });
  return flags.detach ? detached(id) : watch(config, id, flags, truthy(kwargs.get("test")));
}

/** For `salt-run`: gives a run's outcome. The steps go to standard error, unless `quiet`. */
export function runAttached(config: Config, id: string, show: { quiet: boolean; colour: boolean }): Promise<Outcome> {
  const stream = show.quiet ? undefined : process.stderr;
  return attach(config, id, { stream, colour: show.colour && stream?.isTTY });
}

export async function attachTo({ words: [id = ""], flags, load }: Invocation<typeof OUTPUT_FLAGS>): Promise<number> {
  const { config } = await load();
  // A master that is not there at the start is an error, not something to wait for.
  await withDaemon(config, async () => {});
  return watch(config, id, flags);
}

export async function resume({ words: [id = ""], flags, load }: Invocation<typeof RESUME_FLAGS>): Promise<number> {
  const { config } = await load();
  createPrinter(flags, config);
  await withDaemon(config, (daemon) => daemon.call<typeof runs.resume>("runs.resume", { id, user: operator() }));
  return flags.detach ? detached(id) : watch(config, id, flags);
}

export async function cancel({ words: [id = ""], flags, load }: Invocation<typeof CANCEL_FLAGS>): Promise<void> {
  const { config } = await load();
  const request = { id, user: operator(), force: flags.force };
  await withDaemon(config, (daemon) => daemon.call<typeof runs.cancel>("runs.cancel", request));
  const rest = flags.force ? "What is running is being ended." : "Its current states finish first; --force ends them.";
  process.stdout.write(`Run ${id} will start nothing new. ${rest}\n`);
}

const runData = (run: RunState): { [key: string]: Data } => ({
  id: run.id,
  title: run.title,
  user: run.user,
  status: condition(run),
  started: stamp(run.started),
  ended: stamp(run.ended),
  holds: run.holds,
  waits: run.waits.map((wait) => ({ ...wait })),
});

const stepData = (step: StepView): Data => ({
  id: step.id,
  function: step.function,
  within: step.parent?.id,
  status: step.status,
  started: stamp(step.started),
  ended: stamp(step.ended),
  minions: step.counts && { ...step.counts },
  lines: step.lines,
  comment: step.comment,
});

export async function list({ flags, load }: Invocation<typeof LIST_FLAGS>): Promise<void> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const limit = Math.max(0, flags.limit ?? DEFAULT_LIMIT);
  const all = await withDaemon(config, (daemon) => daemon.call<typeof runs.list>("runs.list", { limit }));
  if (flags.out) await printer.print(toValue(all.map(runData)));
  else printer.write(all.length ? runTable(all, Date.now()) : "There are no runs. 'master orch SLS' starts one.");
}

export async function show({ words: [id = ""], flags, load }: Invocation<typeof OUTPUT_FLAGS>): Promise<void> {
  const { config } = await load();
  const printer = createPrinter(flags, config);
  const { run, items, outcome } = await withDaemon(config, (daemon) =>
    daemon.call<typeof runs.show>("runs.show", { id }),
  );
  const view = new RunView(items);
  if (flags.out === "highstate" && outcome) return printOutcome(printer, outcome);
  if (flags.out && flags.out !== "highstate") {
    return printer.print(
      toValue({ ...runData(run), steps: [...view.steps.values()].map(stepData), result: outcome?.value }),
    );
  }
  const now = `Run ${id} is ${[condition(run), describeLocks(run)].filter(Boolean).join(", and ")}.`;
  const end = outcome ? [...errorsOf(outcome), ...verdict(run, view, printer)] : [now];
  printer.write([heading(run), ...stepList(view, printer), ...end].join("\n"));
}
