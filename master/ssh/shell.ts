// One login on a host: a /bin/sh that is given its commands on standard input, so that none is on a command line and
// the user's login shell does not matter. A shell reads ahead, so nothing is sent until it has asked by printing a mark.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Config } from "../../shared/config/config.ts";
import { messageOf, UserError } from "../../shared/errors.ts";
import { maxFrameBytes } from "../../shared/limits.ts";
import { type Channel, streamChannel } from "../../shared/protocol/channel.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { lastWords, loginError, sshArguments, sshEnvironment, UnreachableError } from "./client.ts";
import type { Host } from "./roster.ts";
import { Tap } from "./tap.ts";

/** A program that the host left running may hold the connection's outputs open. */
const DRAIN_MS = 1000;
const HANG_UP_MS = 10_000;

export interface Said {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export class Shell {
  readonly #marker = `saltern${randomBytes(12).toString("hex")}`;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #out: Tap;
  readonly #err: Tap;
  readonly #ended: Promise<number | null>;
  #isIn = false;
  /** Why this end cut it off. */
  #cause?: UserError;

  /** Call `login` next, and `close` in the end. */
  constructor(
    config: Config,
    readonly host: Host,
  ) {
    // In a session of its own ssh has no terminal to ask on, and Ctrl-C is ours to act on.
    const child = spawn("ssh", sshArguments(config, host, this.#command()), {
      env: sshEnvironment(host),
      detached: true,
    });
    const overflow = (): void => this.cut(new UserError(`The host printed over ${maxFrameBytes() >> 20} MiB.`));
    this.#child = child;
    this.#out = new Tap(child.stdout, this.#marker, overflow);
    this.#err = new Tap(child.stderr, this.#marker, overflow);
    child.stdin.on("error", () => {});
    this.#ended = new Promise((resolve) => {
      child.on("error", (error) => {
        this.#cause ??= new UserError(`ssh could not be started (${messageOf(error)}). Install OpenSSH's client.`);
        resolve(null);
      });
      child.on("exit", (status) => setTimeout(resolve, DRAIN_MS, status).unref());
      child.on("close", resolve);
    });
  }

  /** What the host has written to standard error since the last command began. */
  get stderr(): string {
    return this.#err.text;
  }

  async login(): Promise<void> {
    const { host, timeout } = this.host;
    const late = (): void => this.cut(new UnreachableError(`${host} gave no shell within ${timeout} s.`));
    // ssh knows more of why, so its own limit comes first.
    const timer = setTimeout(late, timeout * 1000 + DRAIN_MS);
    try {
      if ((await this.#until(this.#err.next())).word === "password") await this.#answerSudo();
      await this.#until(this.#out.next());
      this.#isIn = true;
    } finally {
      clearTimeout(timer);
    }
  }

  /** The script's variables and folder last for later ones. */
  run(script: string): Promise<Said> {
    this.#child.stdin.write(`{ ${script}\n} </dev/null; ${this.#report()}\n`);
    return this.#said();
  }

  /** `target` is a word of the shell's. */
  async upload(file: string, size: number, target: string): Promise<void> {
    // If `head` fails the shell must end, or it would read the rest of the file as commands.
    this.#child.stdin.write(`${this.#print("go")}; head -c ${size} >${target} || exit; ${this.#report()}\n`);
    await this.#until(this.#out.next());
    const sent = pipeline(fs.createReadStream(file, { end: size - 1 }), this.#child.stdin, { end: false });
    sent.catch((error) => this.#child.stdin.destroyed || this.cut(new UserError(messageOf(error))));
    await this.#said();
  }

  /** Gives the connection to a command, as its descriptors 3 and 4. The shell ends with it. */
  async handOver(command: string): Promise<Channel> {
    this.#child.stdin.write(`${this.#print("go")}; ${command} 3<&0 4>&1 </dev/null >&2; exit\n`);
    await this.#until(this.#out.next());
    return streamChannel(this.#out.release(), this.#child.stdin, maxFrameBytes());
  }

  /** Drops the connection. What is waiting on it fails with `cause`. */
  cut(cause?: UserError): void {
    this.#cause ??= cause;
    this.#child.kill("SIGKILL");
  }

  /** Lets the shell clean up and end. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.cut(), HANG_UP_MS);
    this.#child.stdin.end();
    await this.#ended;
    clearTimeout(timer);
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  /** The mark is put together on the host, so that an error that quotes the command holds none. */
  #print(word: string): string {
    return `printf %s:%s: ${this.#marker} ${word}`;
  }

  #report(): string {
    return `${this.#print("$?")}; ${this.#print("end")} >&2`;
  }

  #command(): string {
    const { sudo, sudo_user = "root", passwd } = this.host;
    const shell = `/bin/sh -c '${this.#report()}; exec /bin/sh'`;
    return sudo
      ? `sudo -H ${passwd ? `-S -p ${this.#marker}:password:` : "-n"} -u ${shellQuote(sudo_user)} ${shell}`
      : shell;
  }

  async #answerSudo(): Promise<void> {
    const { host, user, passwd } = this.host;
    this.#child.stdin.write(`${passwd}\n`);
    if ((await this.#until(this.#err.next())).word !== "password") return;
    throw new UserError(`sudo on ${host} refused the password of ${user}.`);
  }

  async #said(): Promise<Said> {
    const [out, err] = await this.#until(Promise.all([this.#out.next(), this.#err.next()]));
    return { status: Number(out.word), stdout: out.text, stderr: err.text };
  }

  #until<T>(awaited: Promise<T>): Promise<T> {
    const ended = this.#ended.then((status): never => {
      if (this.#cause) throw this.#cause;
      if (!this.#isIn) throw loginError(this.host, this.stderr, status);
      const why = `The connection to ${this.host.host} ended. ${lastWords(this.stderr)}`.trim();
      throw status === 255 ? new UnreachableError(why) : new UserError(why);
    });
    return Promise.race([awaited, ended]);
  }
}

/** Logs in, works, and hangs up. `signal` cuts the login short; after that it is for the work to heed. */
export async function withShell<T>(
  config: Config,
  host: Host,
  signal: AbortSignal,
  work: (shell: Shell) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const shell = new Shell(config, host);
  try {
    await cutBy(signal, shell, shell.login());
    return await work(shell);
  } finally {
    await shell.close();
  }
}

export async function cutBy<T>(signal: AbortSignal, shell: Shell, work: Promise<T>): Promise<T> {
  const cut = (): void => shell.cut(signal.reason);
  if (signal.aborted) cut();
  signal.addEventListener("abort", cut);
  return work.finally(() => signal.removeEventListener("abort", cut));
}
