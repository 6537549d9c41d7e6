// What `master ssh` and `master bootstrap` share: from their flags to the hosts of the roster.
import path from "node:path";
import { createContext, RunningJob } from "../../minion/entry.ts";
import { ExitError, type Flags, type Invocation, USAGE } from "../../shared/cli/command.ts";
import type { Config } from "../../shared/config/config.ts";
import type { Keywords } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import type { Target } from "../../shared/functions/fleet.ts";
import { listedIds } from "../../shared/targeting/target.ts";
import { toDict } from "../../shared/values/value.ts";
import type { Control } from "../control/method.ts";
import type { Host, Roster } from "../ssh/roster.ts";
import { workerFleet } from "../worker/fleet.ts";
import { operator } from "./daemon.ts";
import { askPassword } from "./prompt.ts";
import type { HOST_FLAGS } from "./ssh.command.ts";

type HostFlags = Flags<typeof HOST_FLAGS>;

export async function loadForHosts(flags: HostFlags, load: Invocation["load"], more: Keywords = {}): Promise<Config> {
  const overrides = toDict({
    roster: flags.roster,
    roster_file: flags.rosterFile && path.resolve(flags.rosterFile),
    ssh_max_procs: flags.maxProcs,
    ssh_user: flags.user,
    ssh_priv: flags.priv,
    ssh_priv_passwd: flags.privPasswd,
    ssh_passwd: flags.askpass ? await askPassword("--askpass") : flags.passwd,
    ssh_identities_only: flags.identitiesOnly || undefined,
    ssh_sudo: flags.sudo || undefined,
    ssh_options: flags.sshOption.length ? flags.sshOption : undefined,
    ssh_accept_new_host_keys: flags.acceptNew || undefined,
    ignore_host_keys: flags.ignoreHostKeys || undefined,
    no_host_keys: flags.noHostKeys || undefined,
    ssh_keepalive: flags.noKeepalive ? false : undefined,
    ssh_keepalive_interval: flags.keepaliveInterval,
    ssh_keepalive_count_max: flags.keepaliveCount,
  });
  return (await load(new Map([...overrides, ...toDict(more)]))).config;
}

/** The first Ctrl-C ends its job, so that the hosts can say how far they got. The second leaves at once. */
export function hostsContext(config: Config, daemon: Control): WritingContext {
  const job = new RunningJob(undefined, operator());
  const fleet = workerFleet(config, daemon, job);
  process.once("SIGINT", () => {
    process.stderr.write("\nInterrupted. Waiting for the hosts to say how far they got.\n");
    job.end();
  });
  return createContext({ config, job, fleet, fireEvent: fleet.fireEvent });
}

export function hostTarget(word: string, flags: HostFlags): Target {
  const [type = "glob", other] = (["pcre", "list", "nodegroup"] as const).filter((name) => flags[name]);
  if (other) throw new ExitError(`A target is of one kind, not both ${type} and ${other}.`, USAGE);
  return { type, expression: type === "list" ? word.split(/[\s,]+/).filter(Boolean) : word };
}

export function chooseHosts(roster: Roster, target: Target): Host[] {
  const hosts = roster.match(target);
  const listed = target.type === "list" ? listedIds(target.expression) : [];
  const missing = listed.filter((id) => !hosts.some((host) => host.id === id));
  if (missing.length) throw new ExitError(`${roster.file} has no host ${missing.join(", ")}. Nothing was sent.`, USAGE);
  if (!hosts.length) throw new ExitError(`No host in ${roster.file} matches the target. Nothing was sent.`, USAGE);
  return hosts;
}
