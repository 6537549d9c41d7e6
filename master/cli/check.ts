// `master plan`, `master graph` and `master lint`. They render in this process, and keep nothing.

import path from "node:path";
import { createContext, RunningJob } from "../../minion/entry.ts";
import { parseCallArguments } from "../../shared/cli/arguments.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { tryBind } from "../../shared/functions/bind.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Logger } from "../../shared/host/log.ts";
import { createPrinter, type Printer } from "../../shared/output/printer.ts";
import { writeOut } from "../../shared/output/stdout.ts";
import { defuse } from "../../shared/output/style.ts";
import { callOf } from "../../shared/steps/calls.ts";
import { isDict, toDict, toValue, type Value } from "../../shared/values/value.ts";
import { forChecking } from "../check/context.ts";
import { withTreesModules } from "../check/custom.ts";
import { drawGraph } from "../check/diagram.ts";
import { findingsData, formatFindings, hasErrors } from "../check/lint/findings.ts";
import { lintSubject } from "../check/lint/lint.ts";
import { danglingRequisites } from "../check/lint/requisites.ts";
import { planSubject } from "../check/plan/planner.ts";
import { hasFailures } from "../check/plan/prediction.ts";
import { formatPlan, planData } from "../check/plan/report.ts";
import { type CheckContext, renderSubject, SLS_REQUEST, type SlsRequest } from "../check/subject.ts";
import { connectControl } from "../control/client.ts";
import type { Control } from "../control/method.ts";
import type { Labels } from "../keys/labels.ts";
import * as modules from "../modules.generated.ts";
import { workerFleet } from "../worker/fleet.ts";
import { asMinion } from "../worker/master.tasks.ts";
import { masterStates } from "../worker/states.ts";
import type { GRAPH_FLAGS, LINT_FLAGS, PLAN_FLAGS, RENDER_FLAGS } from "./check.command.ts";
import { operator, withDaemon } from "./daemon.ts";

type Loaded = { config: Config; log: Logger };

/** Whoever runs these can read the pillar's files, and needs to know what is wrong in them. */
const OVERRIDES = { pillar_safe_render_error: false };

const printerFor = (flags: Flags<typeof PLAN_FLAGS>, config: Config): Printer =>
  createPrinter({ ...flags, stateOutput: undefined, stateVerbose: undefined }, config);

export function readRequest([sls = "", ...rest]: readonly string[]): SlsRequest {
  const { args, kwargs } = parseCallArguments(rest);
  if (args.length) throw new ExitError("Give SLS files as one word with commas, and all else as NAME=VALUE.", USAGE);
  const { bound, problems } = tryBind({ args: SLS_REQUEST }, [sls], kwargs);
  if (problems.length) throw new ExitError(problems.map(({ message }) => message).join(" "), USAGE);
  if (!bound.mods.length) throw new ExitError("Give the name of an SLS file.", USAGE);
  return bound;
}

export function masterContext({ config, log }: Loaded, daemon: Control): WritingContext {
  const job = new RunningJob(undefined, operator());
  const fleet = workerFleet(config, daemon, job);
  return createContext({ config, log, job, fleet, fireEvent: fleet.fireEvent, builtInStates: masterStates });
}

async function minionContext(master: WritingContext, id: string): Promise<WritingContext> {
  const known = async (what: string): Promise<Value | undefined> => {
    const cached = await master.fleet?.runner(callOf(`cache.${what}`, [], toDict({ tgt: [id], tgt_type: "list" })));
    return isDict(cached?.value) ? cached.value.get(id) : undefined;
  };
  const [grains, labels] = [await known("grains"), await known("labels")];
  if (isDict(grains) && grains.size) return asMinion(master, { id, grains, labels: labels as Labels });
  throw new UserError(`The master has no grains of the minion '${id}'. 'master keys list' shows the minions.`);
}

const roots = (folders: readonly string[]): { base: string[] } | undefined =>
  folders.length ? { base: folders.map((folder) => path.resolve(folder)) } : undefined;

/** Works in a context that connects to the master only if something asks it. */
async function offline<T>(
  flags: Flags<typeof RENDER_FLAGS>,
  load: Invocation["load"],
  { saltenv }: SlsRequest,
  work: (context: CheckContext) => Promise<T>,
): Promise<T> {
  const loaded = await load({
    ...OVERRIDES,
    file_roots: roots(flags.fileRoot),
    fileserver_backend: flags.fileRoot.length ? ["roots"] : undefined,
    pillar_roots: roots(flags.pillarRoot),
  });
  let connecting: ReturnType<typeof connectControl> | undefined;
  const connect = (): Promise<Control> => (connecting ??= connectControl(loaded.config));
  const [config, removeCopy] = await withTreesModules(loaded, saltenv);
  const master = masterContext(
    { ...loaded, config },
    { call: async (...request) => (await connect()).call(...request) },
  );
  try {
    return await work(
      forChecking(flags.minion === undefined ? master : await minionContext(master, flags.minion), modules),
    );
  } finally {
    removeCopy();
    (await connecting?.catch(() => undefined))?.close();
  }
}

export async function plan({ words, flags, load }: Invocation<typeof PLAN_FLAGS>): Promise<number> {
  const request = readRequest(words);
  const loaded = await load(OVERRIDES);
  const printer = printerFor(flags, loaded.config);
  const planned = await withDaemon(
    loaded.config,
    async (daemon) => planSubject(await renderSubject(forChecking(masterContext(loaded, daemon), modules), request)),
    () => "Nothing was changed.",
  );
  if (flags.out) await printer.print(toValue(planData(planned)));
  else printer.write(formatPlan(planned, printer));
  return Number(hasFailures(planned));
}

export function graph({ words, flags, load }: Invocation<typeof GRAPH_FLAGS>): Promise<number> {
  const request = readRequest(words);
  return offline(flags, load, request, async (context) => {
    const subject = await renderSubject(context, request);
    const errors = [...subject.errors, ...danglingRequisites(subject)];
    if (subject.order.length || !errors.length)
      writeOut(`${drawGraph(subject, flags.format ?? "text")}
`);
    for (const error of new Set(errors)) process.stderr.write(`${defuse(error)}\n`);
    return Number(errors.length > 0);
  });
}

export function lint({ words, flags, load }: Invocation<typeof LINT_FLAGS>): Promise<number> {
  const request = readRequest(words);
  return offline(flags, load, request, async (context) => {
    const printer = printerFor(flags, context.config);
    const subject = await renderSubject(context, request);
    const findings = await lintSubject(subject);
    if (flags.out) await printer.print(toValue(findingsData(findings)));
    else printer.write(formatFindings(findings, subject.order.length, printer));
    return Number(hasErrors(findings));
  });
}
