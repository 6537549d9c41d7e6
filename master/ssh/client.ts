// How the system's ssh is started for a host, and what it means when that fails.
import path from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { UserError } from "../../shared/errors.ts";
import { ownExecutable } from "../../shared/host/executable.ts";
import { type Answers, ASKPASS } from "./askpass.ts";
import type { Host } from "./roster.ts";
import { sshOptions } from "./ssh.options.ts";

/** The host could not be reached. One that answers and refuses is an ordinary failure, which nothing excuses as silence. */
export class UnreachableError extends UserError {}

/** Salt gives its options to a shell, so rosters quote a value that has blanks. */
const unquoted = (option: string): string => option.replace(/^(\w+\s*[= ]\s*)(["'])((?:(?!\2).)*)\2$/, "$1$3");

function hostKeyOptions(config: Config): string[] {
  const { no_host_keys, ignore_host_keys, ssh_accept_new_host_keys } = sshOptions.read(config);
  if (no_host_keys) return ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"];
  if (ignore_host_keys) return ["StrictHostKeyChecking=no"];
  return ssh_accept_new_host_keys ? ["StrictHostKeyChecking=accept-new"] : [];
}

/** Of two values for one option ssh takes the first, so the host's own come before our defaults. */
export function sshArguments(config: Config, host: Host, command: string): string[] {
  const { known_hosts_file, ssh_keepalive, ssh_keepalive_interval, ssh_keepalive_count_max } = sshOptions.read(config);
  const options = [
    "RemoteCommand=none",
    ...hostKeyOptions(config),
    ...host.ssh_options.map(unquoted),
    "StrictHostKeyChecking=yes",
    known_hosts_file && `UserKnownHostsFile="${known_hosts_file}"`,
    `BatchMode=${host.passwd || host.priv_passwd ? "no" : "yes"}`,
    "NumberOfPasswordPrompts=1",
    ...(host.passwd ? [] : ["PasswordAuthentication=no", "KbdInteractiveAuthentication=no"]),
    host.identities_only && "IdentitiesOnly=yes",
    `ConnectTimeout=${host.timeout}`,
    ssh_keepalive && `ServerAliveInterval=${ssh_keepalive_interval}`,
    ssh_keepalive && `ServerAliveCountMax=${ssh_keepalive_count_max}`,
    "LogLevel=ERROR",
  ];
  return [
    ...["-T", "-x", "-l", host.user],
    ...(host.port ? ["-p", String(host.port)] : []),
    ...(host.priv && host.priv !== "agent-forwarding" ? ["-i", host.priv] : []),
    ...options.flatMap((option) => (option ? ["-o", option] : [])),
    ...["--", host.host, command],
  ];
}

/** Unlike its arguments, a process's environment is hidden from other users. */
export function sshEnvironment({ passwd, priv_passwd }: Host): NodeJS.ProcessEnv {
  if (!passwd && !priv_passwd) return { ...process.env, SSH_ASKPASS_REQUIRE: "never" };
  return {
    ...process.env,
    PATH: `${process.env.PATH ?? "/usr/bin:/bin"}:${path.dirname(process.execPath)}`,
    SSH_ASKPASS: ownExecutable(),
    SSH_ASKPASS_REQUIRE: "force",
    // Before OpenSSH 8.4, this is what makes ssh use the program.
    DISPLAY: process.env.DISPLAY ?? "none",
    [ASKPASS]: JSON.stringify({ password: passwd, passphrase: priv_passwd } satisfies Answers),
  };
}

export const lastWords = (stderr: string): string =>
  stderr
    .trim()
    .split(/\s*\n\s*/)
    .slice(-4)
    .join(" ")
    .slice(-600);

function changedKey({ host }: Host, stderr: string): string {
  const offered = /SHA256:[\w+/]+/.exec(stderr)?.[0] ?? "another";
  const recorded = /Offending \S+ key in (.+?)\s*$/m.exec(stderr)?.[1] ?? "known_hosts";
  return (
    `The host key of ${host} has changed: it is now ${offered}, and not the one at ${recorded}. Someone may be ` +
    "intercepting the connection, so nothing was sent. If the host was rebuilt, remove the old key with 'ssh-keygen -R'."
  );
}

/** Why ssh ended before it had a shell on the host. */
export function loginError(host: Host, stderr: string, status: number | null): UserError {
  const said = lastWords(stderr) || `ssh ended with status ${status}.`;
  if (stderr.includes("HAS CHANGED") && stderr.includes("verification failed")) {
    return new UserError(changedKey(host, stderr));
  }
  if (/No \S+ host key is known/.test(stderr)) {
    return new UserError(
      `The host key of ${host.host} is not known, so nothing was sent. Check it and add it to known_hosts, or trust it at first sight with --accept-new.`,
    );
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    return new UserError(
      `${host.host} refused the login as ${host.user}. Check user, priv and passwd. ssh said: ${said}`,
    );
  }
  if (status !== 255 && host.sudo) return new UserError(`sudo failed for ${host.user} on ${host.host}: ${said}`);
  const isAway = status === 255 && /^ssh: |Connection (closed|reset|timed out)|kex_exchange_id/m.test(stderr);
  return isAway ? new UnreachableError(said) : new UserError(`ssh could not start a shell on ${host.host}: ${said}`);
}
