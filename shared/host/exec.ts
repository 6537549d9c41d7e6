// Runs other programs. A command is an argument vector and never meets a shell here.

import fs from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../errors.ts";
import { limits, MIB } from "../limits.ts";
import { accountOf, gidOf, hasLocalGroups } from "./accounts.ts";

export interface ExecOptions {
  readonly cwd?: string;
  /** Laid over this process's environment; undefined removes a variable. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Start from an empty environment. */
  readonly cleanEnv?: boolean;
  readonly input?: string | Uint8Array;
  /** Run as this user, with their groups and home. */
  readonly user?: string;
  readonly group?: string;
  readonly umask?: number;
  /** After this long the command and all it started are killed. */
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
  /** Start it, detached, and return at once. */
  readonly background?: boolean;
  /** Call the program by the name that was given, not by its path: its messages start with that. */
  readonly keepName?: boolean;
  /** Throw, quoting its output, unless it ends with status 0. */
  readonly check?: boolean;
}

export interface ExecResult {
  readonly pid: number;
  /** The exit status, or minus the signal's number. */
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Buffer;
  readonly timedOut: boolean;
}

export type Exec = (argv: readonly string[], options?: ExecOptions) => Promise<ExecResult>;

const SYSTEM_FOLDERS = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/** How long output is awaited after a command has ended. A daemon that it started may hold the pipes for ever. */
const PIPE_GRACE_MS = 1000;

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Where a program is: on PATH, or in the system's folders. */
export function which(program: string, searchPath = process.env.PATH ?? ""): string | undefined {
  if (program.includes("/")) return isExecutable(program) ? program : undefined;
  const folders = [...searchPath.split(":").filter(Boolean), ...SYSTEM_FOLDERS];
  return folders.map((folder) => path.join(folder, program)).find(isExecutable);
}

interface Becoming {
  readonly prefix: string[];
  readonly env: Record<string, string>;
  readonly ids?: { uid: number; gid: number };
}

/** What makes a command another user's. Node cannot give a child supplementary groups, so setpriv is preferred. */
function becoming({ user, group }: ExecOptions): Becoming {
  if (user === undefined && group === undefined) return { prefix: [], env: {} };
  const account = accountOf(user ?? String(process.getuid?.()));
  if (!account) throw new UserError(`User '${user}' is not available.`);
  const { name, uid, home, shell } = account;
  const env = { USER: name, LOGNAME: name, HOME: home, SHELL: shell };
  if (uid === process.getuid?.() && group === undefined) return { prefix: [], env };
  const gid = group === undefined ? account.gid : gidOf(group);
  if (gid === undefined) throw new UserError(`Group '${group}' is not available.`);
  const setpriv = which("setpriv");
  if (setpriv) return { prefix: [setpriv, `--reuid=${uid}`, `--regid=${gid}`, "--init-groups", "--"], env };
  if (!hasLocalGroups(name)) return { prefix: [], env, ids: { uid, gid } };
  throw new UserError(`To run as '${name}', who is in several groups, install 'setpriv'. It comes with util-linux.`);
}

function locate(program: string, searchPath?: string): string {
  const found = program.includes("/") ? program : which(program, searchPath);
  if (!found) throw new UserError(`The program '${program}' is not installed, or not on PATH.`);
  return found;
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch (error) {
    if (codeOf(error) !== "ESRCH") throw error;
  }
}

export const exec: Exec = async (argv, options = {}) => {
  const { spawn } = await import("node:child_process");
  const other = becoming(options);
  options.signal?.throwIfAborted();
  if (options.cwd && !fs.existsSync(options.cwd)) throw new UserError(`The folder '${options.cwd}' does not exist.`);
  const env: NodeJS.ProcessEnv = { ...(options.cleanEnv ? {} : process.env), ...other.env, ...options.env };
  const [program = "", ...args] = [...other.prefix, locate(argv[0] ?? "", env.PATH), ...argv.slice(1)];

  const umask = options.umask === undefined ? undefined : process.umask(options.umask);
  const output = options.background ? "ignore" : "pipe";
  const stdin = options.input === undefined ? "ignore" : "pipe";
  // A group of its own lets a time-out end all that the command started.
  const child = spawn(program, args, {
    argv0: options.keepName && !other.prefix.length ? argv[0] : program,
    cwd: options.cwd,
    env,
    ...other.ids,
    detached: true,
    stdio: [stdin, output, output],
  });
  if (umask !== undefined) process.umask(umask);
  await new Promise((resolve, reject) => {
    child.once("spawn", resolve);
    child.once("error", (error) => reject(new UserError(`Could not start ${argv[0]}: ${messageOf(error)}`)));
  });
  const pid = child.pid ?? 0;
  child.stdin?.on("error", () => {}).end(options.input); // A command need not read its input.
  if (options.background) {
    child.unref();
    return { pid, status: 0, stdout: "", stderr: "", stdoutBytes: Buffer.alloc(0), timedOut: false };
  }

  const [out, err]: [Buffer[], Buffer[]] = [[], []];
  const kill = (): void => killGroup(pid);
  let room = limits.max_command_output * MIB;
  const keepIn =
    (chunks: Buffer[]) =>
    (chunk: Buffer): void => {
      if (room < 0) return;
      room -= chunk.length;
      if (room < 0) kill();
      else chunks.push(chunk);
    };
  child.stdout?.on("data", keepIn(out));
  child.stderr?.on("data", keepIn(err));
  let timedOut = false;
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  let timer = options.timeoutSeconds ? setTimeout(expire, options.timeoutSeconds * 1000) : undefined;
  options.signal?.addEventListener("abort", kill);
  const status = await new Promise<number>((resolve) => {
    child.once("exit", (code, signal) => {
      const finish = (): void => resolve(code ?? -constants.signals[signal ?? "SIGKILL"]);
      clearTimeout(timer);
      timer = setTimeout(() => setImmediate(finish), PIPE_GRACE_MS);
      child.once("close", finish);
    });
  });
  clearTimeout(timer);
  options.signal?.removeEventListener("abort", kill);
  for (const pipe of [child.stdout, child.stderr]) {
    (pipe?.removeAllListeners("data").resume() as Socket | undefined)?.unref();
  }

  if (room < 0) {
    throw new UserError(
      `${argv[0]} was killed for printing over ${limits.max_command_output} MiB (max_command_output). Send its output to a file.`,
    );
  }
  const stdoutBytes = Buffer.concat(out);
  const [stdout, stderr] = [stdoutBytes.toString(), Buffer.concat(err).toString()];
  if (options.check && status !== 0) {
    const how = timedOut ? `took over ${options.timeoutSeconds} s` : `ended with status ${status}`;
    throw new UserError(`${argv[0]} ${how}: ${stderr.trim() || stdout.trim()}`);
  }
  return { pid, status, stdout, stderr, stdoutBytes, timedOut };
};
