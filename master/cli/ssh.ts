// `master ssh`, which is `salt-ssh`. The command does the work itself, so no daemon has to run.
import { parseCallArguments } from "../../shared/cli/arguments.ts";
import { ExitError, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import type { Call, Reply } from "../../shared/functions/fleet.ts";
import { createPrinter } from "../../shared/output/printer.ts";
import { toDict } from "../../shared/values/value.ts";
import { connectControl, MasterNotRunningError } from "../control/client.ts";
import type { Control } from "../control/method.ts";
import { findBinary } from "../ssh/deploy.ts";
import { RAW } from "../ssh/host-job.ts";
import { runOnHosts } from "../ssh/hosts.ts";
import { type Host, Roster } from "../ssh/roster.ts";
import { ExecReport } from "./exec-report.ts";
import { argumentWords } from "./flags.ts";
import type { SSH_FLAGS } from "./ssh.command.ts";
import { chooseHosts, hostsContext, hostTarget, loadForHosts } from "./ssh-hosts.ts";

type SshInvocation = Invocation<typeof SSH_FLAGS>;

/** salt-ssh's status when any host has failed. */
const SOME_FAILED = 20;
const INTERRUPTED = 130;

const NO_DAEMON: Control = {
  call: () => Promise.reject(new MasterNotRunningError("This needs the master's daemon, which is not running.")),
};

function readCall({ name, words: [, first, ...rest], flags }: SshInvocation): Call {
  if (!first) {
    throw new ExitError(`Give a target and a function, as in: ${name} '*' test.ping\nTry '${name} --help'.`, USAGE);
  }
  if (flags.raw) return { function: RAW, args: [first, ...rest], kwargs: new Map() };
  return { function: first, ...parseCallArguments(...argumentWords(rest, flags)) };
}

async function listHosts({ words, flags }: SshInvocation, config: Config, roster: Roster): Promise<number> {
  const addresses = new Map(roster.match(hostTarget(words[0] ?? "*", flags)).map(({ id, host }) => [id, host]));
  await createPrinter(flags, config).print(toDict({ [roster.file]: addresses }));
  return 0;
}

async function run(invocation: SshInvocation, config: Config, daemon: Control | undefined): Promise<number> {
  const { words, flags } = invocation;
  const master = hostsContext(config, daemon ?? NO_DAEMON);
  if (flags.hosts) return listHosts(invocation, config, await Roster.read(master));
  const [call, target] = [readCall(invocation), hostTarget(words[0] ?? "", flags)];
  const roster = await Roster.read(master);
  const ids = chooseHosts(roster, target).map(({ id }) => id);
  // A missing minion is said once, and it is hashed while the first hosts log in.
  if (!flags.raw) findBinary(config).catch(() => {});
  const jid = (daemon && (await master.fleet?.newJid())) ?? master.job.jid;
  const report = new ExecReport(createPrinter(flags, config), [call], { ...flags, saysWhy: true });
  report.hear({ targeted: ids.length });
  report.hear({ jid, minions: ids });
  // As in Salt, the roster's `sudo` is for the minion, and not for raw commands.
  const hostOf = (id: string): Host => ({ ...roster.host(id), ...(flags.raw && { sudo: flags.sudo }) });
  const onReply = (reply: Reply): void => report.hear({ reply });
  await runOnHosts(master, daemon, { jid, call, target, ids, hostOf, onReply });
  const status = (await report.finish([])) && SOME_FAILED;
  return master.job.signal.aborted ? INTERRUPTED : status;
}

export async function ssh(invocation: SshInvocation): Promise<number> {
  const { flags, load } = invocation;
  const more = { ssh_wipe: flags.wipe || undefined, rand_thin_dir: flags.randThinDir || undefined };
  const config = await loadForHosts(flags, load, more);
  const daemon = await connectControl(config).catch(() => undefined);
  return run(invocation, config, daemon).finally(() => daemon?.close());
}
