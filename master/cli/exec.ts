// `master exec`, which is `salt`.
import { typeWord } from "../../shared/cli/arguments.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import { createPrinter, type Printer } from "../../shared/output/printer.ts";
import { type Dict, isDict, toDict } from "../../shared/values/value.ts";
import type { resolve } from "../control/jobs.control.ts";
import type { Control } from "../control/method.ts";
import type { FanOut } from "../jobs/fan-out.ts";
import type * as cli from "./cli.control.ts";
import { readCalls } from "./compound.ts";
import { operator, withDaemon } from "./daemon.ts";
import type { EXEC_FLAGS } from "./exec.command.ts";
import { ExecReport, noMatch } from "./exec-report.ts";
import { argumentWords, readTarget } from "./flags.ts";
import { checkTakesLogin, readLogin } from "./login.ts";

type ExecFlags = Flags<typeof EXEC_FLAGS>;

const SAFE_BATCH_SIZE = "8";

function mapping(flag: string, word: string | undefined): Dict | undefined {
  const value = word === undefined ? undefined : typeWord(word);
  if (value === undefined || isDict(value)) return value;
  throw new ExitError(`${flag} must be a mapping, such as '{name: value}'.`, USAGE);
}

function readRequest({ name, words, flags }: Invocation<typeof EXEC_FLAGS>): FanOut {
  const asksDocs = flags.doc && words[1] !== "sys.doc";
  const [target, functions, ...rest] = asksDocs ? [words[0] ?? "*", "sys.doc", ...words.slice(1)] : words;
  if (target === undefined || (!functions && !flags.previewTarget)) {
    throw new ExitError(`Give a target and a function, as in: ${name} '*' test.ping\nTry '${name} --help'.`, USAGE);
  }
  const extra = toDict({
    ret: flags.returners,
    ret_config: flags.returnConfig,
    ret_kwargs: mapping("--return_kwargs", flags.returnKwargs),
    metadata: flags.metadata === undefined ? undefined : typeWord(flags.metadata),
  });
  const guarded = flags.batch === undefined && (flags.batchSafeLimit ?? 0) > 1;
  return {
    calls: functions ? readCalls(functions, ...argumentWords(rest, flags), flags.argsSeparator) : [],
    target: readTarget(target, flags),
    user: operator(),
    timeoutSeconds: flags.timeout || undefined,
    extra: extra.size ? extra : undefined,
    subset: flags.subset,
    batch: guarded ? (flags.batchSafeSize ?? SAFE_BATCH_SIZE) : flags.batch,
    batchFrom: guarded ? flags.batchSafeLimit : undefined,
    batchWaitSeconds: flags.batchWait,
    failhard: flags.failhard,
  };
}

async function preview(daemon: Control, { target }: FanOut, printer: Printer): Promise<number> {
  const minions = await daemon.call<typeof resolve>("jobs.resolve", target);
  await printer.print(minions);
  return minions.length ? 0 : noMatch();
}

async function start(daemon: Control, request: FanOut): Promise<number> {
  const jid = await daemon.call<typeof cli.start>("cli.start", request);
  if (!jid) return noMatch();
  process.stdout.write(`Executed command with job ID: ${jid}\n`);
  return 0;
}

async function follow(daemon: Control, request: FanOut, report: ExecReport, { json }: Printer): Promise<number> {
  const onProgress = (news: cli.ExecNews): void => report.hear(news);
  const untouched = await daemon.call<typeof cli.exec>("cli.exec", { ...request, json }, { onProgress });
  return report.finish(untouched, request.batch !== undefined && request.batchFrom === undefined);
}

export async function exec(invocation: Invocation<typeof EXEC_FLAGS>): Promise<number> {
  const flags: ExecFlags = invocation.flags;
  if (flags.previewTarget && flags.auth) throw new ExitError("--preview-target takes no login. Leave -a out.", USAGE);
  const request = { ...readRequest(invocation), login: await readLogin(flags) };
  const { config } = await invocation.load();
  const printer = createPrinter(flags.outputDiff ? { ...flags, stateVerbose: false } : flags, config);
  const report = new ExecReport(printer, request.calls, flags);
  const work = async (daemon: Control): Promise<number> => {
    await checkTakesLogin(daemon, request.login);
    if (flags.previewTarget) return preview(daemon, request, printer);
    return flags.async ? start(daemon, request) : follow(daemon, request, report, printer);
  };
  return withDaemon(config, work, () => report.advice());
}
