// One child of the host's Python. It does one thing at a time, but each side may ask while it answers.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { messageOf, UserError } from "../errors.ts";
import { which } from "../host/exec.ts";
import type { Logger } from "../host/log.ts";
import type { Value } from "../values/value.ts";
import { SOURCES } from "./sources.generated.ts";
import { fromLine, toLine } from "./wire.ts";

/** Any Python can read this. `-c` puts the working folder on the path, where any file could stand in for `json`. */
const BOOTSTRAP = `import sys
if sys.version_info < (3, 6): sys.exit("Saltern needs Python 3.6 or later, and this is " + sys.version.split()[0])
sys.path[:] = [folder for folder in sys.path if folder]
import json
SOURCES = json.loads(sys.stdin.buffer.read().decode())
exec(compile(SOURCES["saltern.boot"], "<saltern> boot", "exec"))`;

const LAST_WORDS = 30;
/** How long a dying interpreter's output is awaited: a daemon that it started may hold the pipes for ever. */
const GRACE_MS = 1000;

/** The interpreter has gone, and its call with it. */
export class EndedError extends UserError {}

export class Interpreter {
  /** Where its logging and printing go: the log of the latest call. */
  log: Logger;
  readonly #child: ChildProcess;
  readonly #channel: Socket;
  readonly #inbox: Value[][] = [];
  #wake?: () => void;
  #lastWords: string[] = [];
  #cause?: string;
  #ended?: EndedError;

  constructor(program: string, log: Logger) {
    const file = which(program);
    if (!file) {
      throw new UserError(
        `This needs Python, and '${program}' is not installed, or not on PATH. ` +
          "Install Python 3.6 or later, or name one in the option python_interpreter.",
      );
    }
    this.log = log;
    // A group of its own lets a time-out end all that a module started.
    this.#child = spawn(file, ["-B", "-c", BOOTSTRAP], { detached: true, stdio: Array(5).fill("pipe") });
    const [input, output, errors, channel] = this.#pipes as [Socket, Socket, Socket, Socket];
    this.#channel = channel;
    this.#child.on("error", (error) => this.#end(`could not be started: ${messageOf(error)}`));
    this.#child.on("exit", (code, signal) =>
      this.#exited(signal ? `was killed by ${signal}` : `ended with status ${code}`),
    );
    // A pipe that breaks does so because the interpreter has ended, which is reported.
    for (const pipe of this.#pipes) pipe.on("error", () => {}).unref();
    input.end(JSON.stringify(SOURCES));
    const read = (pipe: Socket, take: (line: string) => void): unknown =>
      createInterface(pipe)
        .on("line", take)
        .on("error", () => {});
    read(output, (line) => this.log.info(`Python printed: ${line}`));
    read(errors, (line) => this.#complained(line));
    read(channel, (line) => this.#received(line));
  }

  get #pipes(): Socket[] {
    return this.#child.stdio as unknown as Socket[];
  }

  get isAlive(): boolean {
    return this.#cause === undefined;
  }

  /** An idle interpreter does not keep this process alive, and ends with it. */
  set isBusy(busy: boolean) {
    this.#lastWords = [];
    if (busy) this.#child.ref();
    else this.#child.unref();
  }

  #complained(line: string): void {
    if (!line.trim() || line.includes('File "<saltern>') || line.includes('File "<string>"')) return;
    this.#lastWords = [...this.#lastWords.slice(1 - LAST_WORDS), line];
    this.log.info(`Python printed: ${line}`);
  }

  #received(line: string): void {
    try {
      const message = fromLine(line) as Value[];
      if (message[0] === "log") this.log[message[1] as keyof Logger](String(message[2]));
      else this.#inbox.push(message);
      this.#wake?.();
    } catch {
      this.stop("was ended because a module wrote to file descriptor 3, which is Saltern's");
    }
  }

  #exited(how: string): void {
    this.#cause ??= how;
    const timer = setTimeout(() => this.#end(how), GRACE_MS);
    this.#child.once("close", () => {
      clearTimeout(timer);
      this.#end(how);
    });
  }

  #end(how: string): void {
    this.#cause ??= how;
    this.#ended ??= new EndedError([`Python ${this.#cause}.`, ...this.#lastWords].join("\n"));
    for (const pipe of this.#pipes) pipe.destroy();
    this.#wake?.();
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, signal);
    } catch {
      // All of the group have gone.
    }
  }

  /** Ends it and what it started. `cause` finishes the sentence "Python ...". */
  stop(cause: string): void {
    if (!this.isAlive) return;
    this.#cause = cause;
    this.#signal("SIGTERM");
    setTimeout(() => this.#signal("SIGKILL"), GRACE_MS);
  }

  /** Lets an idle one end by itself. */
  retire(): void {
    this.#cause ??= "was retired";
    this.#channel.end();
  }

  send(message: Value[]): void {
    const line = toLine(message);
    if (this.isAlive) this.#channel.write(line);
  }

  async receive(): Promise<Value[]> {
    for (;;) {
      const message = this.#inbox.shift();
      if (message) return message;
      if (this.#ended) throw this.#ended;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }
}
