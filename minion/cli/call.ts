// `minion call`: one function, in this process.

import path from "node:path";
import { parseCallArguments, typeWord } from "../../shared/cli/arguments.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { messageOf, UnknownFunctionError } from "../../shared/errors.ts";
import type { Keywords, Outcome } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import { createPrinter } from "../../shared/output/printer.ts";
import { type Dict, toDict, type Value } from "../../shared/values/value.ts";
import { firstGrains } from "../context.ts";
import { coreGrains } from "../grains/load.ts";
import { attempt } from "../grains/system.ts";
import { RunningJob } from "../job.ts";
import { perform } from "../perform.ts";
import { returnsOf } from "../returns.ts";
import { forgetRunning, noteRunning, STOP_SIGNAL, shownCall } from "../running.ts";
import { callContext } from "./call-context.ts";
import type { CALL_FLAGS } from "./commands.ts";

type CallFlags = Flags<typeof CALL_FLAGS>;

const NO_SUCH_FUNCTION = 255;

function overridesOf(flags: CallFlags): Keywords {
  const absolute = (folders: string[]) => (folders.length ? folders.map((one) => path.resolve(one)) : undefined);
  const roots = (folders: string[]) => (folders.length ? { base: absolute(folders) } : undefined);
  return {
    id: flags.id,
    proxyid: flags.proxyid,
    master: flags.master,
    file_client: flags.local ? "local" : undefined,
    use_master_when_local: flags.local ? false : undefined,
    file_roots: roots(flags.fileRoot),
    pillar_roots: roots(flags.pillarRoot),
    module_dirs: absolute(flags.moduleDirs),
    states_dirs: absolute(flags.statesDir),
    auth_timeout: flags.timeout,
    state_output_diff: flags.outputDiff || undefined,
  };
}

function callOf(words: readonly string[], flags: CallFlags): Call {
  const [name, ...rest] = words;
  if (flags.grains) return { function: "grains.items", args: [], kwargs: new Map() };
  if (flags.doc) return { function: "sys.doc", args: words.slice(0, 1), kwargs: new Map() };
  if (name) return { function: name, ...parseCallArguments(rest, flags.noParse) };
  throw new ExitError("Name a function to run, such as test.ping. Try --help.", USAGE);
}

/** The commands that a job runs have process groups of their own, so Ctrl-C would leave them running. */
function endOnSignals(job: RunningJob): void {
  process.on(STOP_SIGNAL, () => job.stop());
  for (const [signal, status] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
    process.on(signal, () => {
      job.end();
      process.stderr.write(`Stopped by ${signal}. What was under way may be done in part.\n`);
      process.exit(status);
    });
  }
}

async function performListed(context: WritingContext, call: Call, metadata: Value | undefined): Promise<Outcome> {
  const { config, job } = context;
  const definition = await context.functions.get(call.function).catch((error) => {
    throw error instanceof UnknownFunctionError ? new ExitError(error.message, NO_SUCH_FUNCTION) : error;
  });
  if (definition.inline) return perform(context, call);
  const fields = {
    ...shownCall(call, definition),
    tgt: "salt-call",
    user: job.user,
    metadata,
  };
  // A user who may not write below root_dir can still run what only reads.
  attempt(() => noteRunning(config, job.jid, process.pid, toDict(fields)));
  return perform(context, call).finally(() => forgetRunning(config, job.jid));
}

/** The master keeps the call as a job. The work is done by now, so a master that has gone changes no verdict. */
async function tellMaster({ upstream, log }: WritingContext, call: Call, extra: Dict, outcome: Outcome): Promise<void> {
  const job = { fun: call.function, arg: call.args, kwarg: call.kwargs, metadata: extra.get("metadata") };
  await upstream
    ?.ask("jobs.report", { ...job, value: outcome.value, retcode: outcome.retcode, output: outcome.output })
    .catch((error) => log.warning(`The master did not get the result: ${messageOf(error)}`));
}

/** Returners may read their settings from the master's pillar, so they run while the link is open. */
async function performAndReturn(context: WritingContext, call: Call, extra: Dict, isQuiet: boolean): Promise<Outcome> {
  const giveReturn = await returnsOf(context, call, extra);
  const outcome = await performListed(context, call, extra.get("metadata")).catch(async (error) => {
    await giveReturn?.({ value: `ERROR: ${messageOf(error)}`, retcode: 1 });
    throw error;
  });
  await giveReturn?.(outcome);
  if (!isQuiet) await tellMaster(context, call, extra, outcome);
  return outcome;
}

export async function runCall({ words, flags, load }: Invocation<typeof CALL_FLAGS>): Promise<number> {
  const call = callOf(words, flags);
  const { config, log } = await load(overridesOf(flags));
  const printer = createPrinter(flags, config);
  const job = new RunningJob(undefined, undefined, call.function);
  const grains: Dict = flags.skipGrains
    ? new Map()
    : await firstGrains({ config, log, job }, coreGrains(config, flags.refreshGrainsCache));
  const [context, hangUp] = await callContext({ config, log, job, grains }, flags.grains || flags.doc);
  endOnSignals(job);
  const metadata = flags.setMetadata === undefined ? undefined : typeWord(flags.setMetadata);
  const extra = toDict({ ret: flags.returners, metadata });
  const { value, retcode, output } = await performAndReturn(context, call, extra, flags.noReturnEvent).finally(hangUp);
  const whole = { jid: job.jid, id: config.id, fun: call.function, fun_args: words.slice(1), metadata };
  const shown = flags.metadata ? toDict({ ...whole, return: value, retcode, out: output }) : value;
  await printer.print(new Map([["local", shown]]), {
    output: flags.metadata ? undefined : output,
    retcode,
    kwargs: call.kwargs,
  });
  await job.finish(log);
  return flags.retcodePassthrough ? retcode & 0xff || Number(retcode !== 0) : Number(retcode !== 0);
}
