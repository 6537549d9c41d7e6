// Makes one host of the roster a minion: `minion install` over SSH, with a token for that host alone.
import { UserError } from "../../shared/errors.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { poll } from "../../shared/host/poll.ts";
import { toJson } from "../../shared/values/json.ts";
import { str } from "../../shared/values/repr.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { isDict } from "../../shared/values/value.ts";
import type { presence } from "../control/fleet.control.ts";
import type { Control } from "../control/method.ts";
import { installWords } from "../keys/join-line.ts";
import type * as tokens from "../keys/tokens.control.ts";
import { lastWords } from "./client.ts";
import { type Binary, deploy } from "./deploy.ts";
import type { Host } from "./roster.ts";
import { cutBy, type Shell, withShell } from "./shell.ts";

const TOKEN_SECONDS = 900;

export interface Enrolment {
  readonly master: WritingContext;
  readonly daemon: Control;
  readonly binary: Binary;
  /** HOST:PORT, as the hosts reach this master. */
  readonly address: string;
  /** As `--grain` takes them. They replace the roster's of the same name. */
  readonly grains: readonly string[];
  readonly labels: Map<string, string>;
  onStage(host: Host, stage: string): void;
}

function grainWords({ minion_opts }: Host, given: readonly string[]): string[] {
  const written = minion_opts.get("grains");
  const own = [...(isDict(written) ? written : [])]
    .filter(([name]) => !given.some((word) => word.startsWith(`${str(name)}=`)))
    // A word that holds # is taken as it stands, quotes and all.
    .map(([name, value]) => `${str(name)}=${toJson(value).replaceAll("#", "\\u0023")}`);
  return [...own, ...given].map((word) => `--grain=${word}`);
}

/** Leaves the shell's `$minion` naming the master's minion: the installed one, if that is it. */
async function provide(shell: Shell, { binary, onStage }: Enrolment): Promise<void> {
  const { host, user } = shell.host;
  if ((await shell.run("id -u")).stdout.trim() !== "0") {
    throw new UserError(
      `Installing needs root, and ${user} on ${host} is not. Give the host 'sudo: True', or use --sudo.`,
    );
  }
  const installed = await shell.run(`PATH=$PATH:/usr/local/bin:/usr/sbin:/sbin
    minion=$(command -v minion) && [ "$(sha256sum <"$minion")" = "${binary.sha256}  -" ]`);
  if (installed.status !== 0)
    await deploy(shell, binary, "throw-away", () => onStage(shell.host, "copying the minion"));
}

async function install(shell: Shell, { master, daemon, address, grains, labels }: Enrolment): Promise<void> {
  const { id, host, timeout } = shell.host;
  const request = { ttlSeconds: TOKEN_SECONDS + timeout, uses: 1, ids: id, labels, user: master.job.user };
  const { token, name, fingerprint } = await daemon.call<typeof tokens.create>("tokens.create", request);
  const words = [
    ...installWords({ master: address, fingerprint, token: "-" }),
    `--id=${id}`,
    ...grainWords(shell.host, grains),
  ];
  try {
    // A here-document puts the token among no process's arguments.
    const { status, stderr } = await shell.run(`"$minion" ${words.map(shellQuote).join(" ")} <<END\n${token}\nEND`);
    if (status !== 0) throw new UserError(lastWords(stderr) || `'minion install' on ${host} ended with ${status}.`);
  } finally {
    await daemon.call<typeof tokens.revoke>("tokens.revoke", { token: name });
  }
}

async function awaitService({ id, timeout }: Host, { master, daemon }: Enrolment): Promise<void> {
  const look = async (): Promise<boolean> =>
    (await daemon.call<typeof presence>("fleet.presence", { minions: [id], since: 0 }))[0]?.connected === true;
  const patience = { seconds: timeout, intervalSeconds: 0.2 };
  if (await poll(look, (isUp) => isUp || master.job.signal.aborted, patience)) return;
  throw new UserError("Its key is accepted, but its service has not connected. Run 'minion doctor' there.");
}

/** Returns once the host's service takes jobs from this master. */
export async function enrol(host: Host, enrolment: Enrolment): Promise<void> {
  const { master, onStage } = enrolment;
  const { signal } = master.job;
  await withShell(master.config, host, signal, async (shell) => {
    await cutBy(signal, shell, provide(shell, enrolment));
    onStage(host, "installing");
    await install(shell, enrolment);
  });
  await awaitService(host, enrolment);
}
