// A throw-away installation under one folder, driven through the built commands.
import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const COMMAND_LIMIT_MS = 170_000;

/** The same on every machine, and with no look-up that leaves it. */
export const QUIET = { enable_fqdns_grains: false, enable_gpu_grains: false, metadata_server_grains: false };
export const ROOTS = { file_roots: { base: ["@ROOT@/salt"] }, pillar_roots: { base: ["@ROOT@/pillar"] } };

export type Options = Readonly<Record<string, unknown>>;

export interface SiteOptions {
  /** Paths below the root: `salt/` is the file root, `pillar/` the pillar root and `out/` a work folder. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** The folder of commands. Default dist/bin. */
  readonly bin?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** After this long a command is taken to hang, and is killed. */
  readonly limitMs?: number;
}

export interface Finished {
  readonly status: number | "killed";
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcess;
  /** Both streams, so far. */
  output(): string;
  readonly finished: Promise<Finished>;
}

export function signalIfThere(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

function inherited(pid: string, variable: string): boolean {
  try {
    return fs.readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(variable);
  } catch {
    return false;
  }
}

const open = new Set<Site>();
process.on("exit", () => {
  for (const site of open) site.close();
});

export class Site {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "site-")));
  readonly env: NodeJS.ProcessEnv;

  readonly #limitMs: number;

  constructor({ files = {}, bin = "dist/bin", env, limitMs = COMMAND_LIMIT_MS }: SiteOptions = {}) {
    this.#limitMs = limitMs;
    if (!fs.existsSync(path.join(bin, "salt-call"))) throw new Error(`No commands in ${bin}. Run 'npm run build'.`);
    open.add(this);
    fs.chmodSync(this.root, 0o755);
    for (const folder of ["salt", "pillar", "out"]) fs.mkdirSync(this.path(folder));
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    this.env = {
      ...process.env,
      PATH: `${path.resolve(bin)}:${process.env.PATH}`,
      ROOT: this.root,
      SALT_CONFIG_DIR: this.path("etc"),
      SALTERN_TEST_SITE: this.root,
      ...env,
    };
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  /** Writes a file below the root. `@ROOT@` in a text becomes the root's path. */
  write(name: string, content: string | Uint8Array): void {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), typeof content === "string" ? content.replaceAll("@ROOT@", this.root) : content);
  }

  /** A file's text, or "" if there is none. */
  read(name: string): string {
    return fs.existsSync(this.path(name)) ? fs.readFileSync(this.path(name), "utf8") : "";
  }

  /** Writes a configuration file. An undefined option is left out. */
  configure(name: string, options: Options): void {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    this.write(name, given.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join(""));
  }

  /** Makes it one masterless minion, `node1`, for `salt-call`. */
  masterless(options: Options = {}): this {
    const own = { id: "node1", root_dir: "@ROOT@/run", master: "127.0.0.1", file_client: "local" };
    this.configure("etc/minion", { ...own, ...QUIET, ...ROOTS, ...options });
    return this;
  }

  /** Starts a line of bash in the root, with the commands on its PATH. A single command replaces the shell. */
  begin(command: string): Running {
    const child = spawn("bash", ["-c", command], {
      cwd: this.root,
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const said = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        said[stream] += text;
      });
    }
    const timer = setTimeout(() => signalIfThere(child.pid && -child.pid, "SIGKILL"), this.#limitMs).unref();
    const finished = new Promise<Finished>((resolve, reject) => {
      child.once("error", reject).once("close", (status) => {
        clearTimeout(timer);
        resolve({ status: status ?? "killed", ...said });
      });
    });
    return { child, finished, output: () => said.stdout + said.stderr };
  }

  sh(command: string): Promise<Finished> {
    return this.begin(command).finished;
  }

  /** The standard output of a line that must succeed. */
  async ok(command: string): Promise<string> {
    const { status, stdout, stderr } = await this.sh(command);
    if (status !== 0) throw new Error(`${command} ended with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  /** The JSON that a line prints, whatever its status. */
  async json<T = Record<string, unknown>>(command: string): Promise<T> {
    const { status, stdout, stderr } = await this.sh(command);
    try {
      return JSON.parse(stdout);
    } catch {
      throw new Error(`${command} printed no JSON, and ended with ${status}:\n${stdout}${stderr}`);
    }
  }

  /** All that this site started and that still runs, however it detached itself: each inherited the site's variable. */
  processes(): number[] {
    const variable = `SALTERN_TEST_SITE=${this.root}`;
    return fs
      .readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && inherited(name, variable))
      .map(Number);
  }

  /** Ends its processes and removes it. With KEEP_SITE set, the folder stays. */
  close(): void {
    if (!open.delete(this)) return;
    // A process may start another just before it is killed.
    for (let round = 0, left = this.processes(); left.length && round < 20; round++, left = this.processes()) {
      for (const pid of left) signalIfThere(pid, "SIGKILL");
    }
    if (process.env.KEEP_SITE) console.error(`kept ${this.root}`);
    else fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
