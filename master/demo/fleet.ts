// The demo's fleet: a master and four minions in one folder, all on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { UserError } from "../../shared/errors.ts";
import { exec } from "../../shared/host/exec.ts";
import { poll } from "../../shared/host/poll.ts";
import { dumpYaml } from "../../shared/render/yaml/dump.ts";
import { type Data, toValue } from "../../shared/values/value.ts";
import { commandOf, copyTree, provideNode } from "./programs.ts";

export const WEB_NODES = ["web1", "web2", "web3"];
const MINIONS = ["lb", ...WEB_NODES];

/** Every process of the demo inherits it, however it detaches itself, so all can be found and ended. */
const MARK = "SALTERN_DEMO";
const MARK_FILE = ".saltern-demo";
const START = { seconds: 120, intervalSeconds: 0.1 };

/** Below the range of outgoing connections' ports, so that none takes a node's while it restarts. */
async function freePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  for (let port = 10_000 + Math.floor(Math.random() * 9000); ports.length < count; port++) {
    const server = net.createServer().listen(port, "127.0.0.1");
    await once(server, "listening").then(
      () => ports.push(port),
      () => {},
    );
    await new Promise((resolve) => server.close(resolve));
  }
  return ports;
}

function processesOf(root: string): number[] {
  const isMarked = (pid: string): boolean => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(`${MARK}=${root}`);
    } catch {
      return false; // It has ended, or is another user's.
    }
  };
  return fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && isMarked(name))
    .map(Number);
}

/** Ends a demo's processes and removes its folder. It is synchronous, so that it can run as this process exits. */
export function stopDemo(root: string): void {
  if (!fs.existsSync(path.join(root, MARK_FILE))) throw new UserError(`${root} is not the folder of a demo.`);
  for (let round = 0, left = processesOf(root); left.length && round < 100; round++, left = processesOf(root)) {
    for (const pid of left) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has just ended.
      }
    }
  }
  fs.rmSync(root, { recursive: true, force: true, maxRetries: 10 });
}

export class DemoFleet {
  readonly root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "saltern-demo-")));
  readonly configFolder = path.join(this.root, "etc");
  readonly #env = {
    ...process.env,
    [MARK]: this.root,
    SALT_CONFIG_DIR: this.configFolder,
    NODE_EXTRA_CA_CERTS: undefined,
  };
  /** The site's address, once it is started. */
  url = "";

  constructor() {
    fs.writeFileSync(path.join(this.root, MARK_FILE), "");
  }

  #write(name: string, data: Data): void {
    const file = path.join(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, dumpYaml(toValue(data), { style: "block" }));
  }

  async #configure(haproxy: string): Promise<void> {
    const { root } = this;
    const [masterPort, ...ports] = await freePorts(1 + MINIONS.length);
    const quiet = { enable_fqdns_grains: false };
    this.url = `http://127.0.0.1:${ports[0]}/`;
    copyTree(`${root}/salt`);
    const roots = { file_roots: { base: [`${root}/salt`] }, pillar_roots: { base: [`${root}/pillar`] } };
    this.#write("etc/master", {
      id: "demo",
      root_dir: root,
      interface: "127.0.0.1",
      ret_port: masterPort,
      ...roots,
      ...quiet,
    });
    this.#write("pillar/top.sls", { base: { "*": ["site"] } });
    const nodes = new Map(WEB_NODES.map((id, i) => [id, `127.0.0.1:${ports[i + 1]}`]));
    this.#write("pillar/site.sls", { programs: { node: provideNode(root), haproxy }, nodes });
    for (const [i, id] of MINIONS.entries()) {
      const [folder, isWeb] = [path.join(root, id), WEB_NODES.includes(id)];
      const link = {
        master: "127.0.0.1",
        master_port: masterPort,
        "haproxy.socket": isWeb ? undefined : `${folder}/admin.sock`,
      };
      this.#write(`${id}/minion`, { id, root_dir: folder, ...link, ...quiet });
      this.#write(`${id}/grains`, { roles: [isWeb ? "web" : "balancer"], home: `${folder}/home`, port: ports[i] });
    }
  }

  #serve(program: "master" | "minion", folder: string): void {
    const name = path.join(this.root, folder === "etc" ? "master" : folder);
    const log = fs.openSync(`${name}.log`, "a");
    const [file, ...args] = [
      ...commandOf(program),
      "serve",
      "-c",
      path.join(this.root, folder),
      "--pid-file",
      `${name}.pid`,
    ];
    spawn(file, args, { env: this.#env, detached: true, stdio: ["ignore", log, log] }).unref();
    fs.closeSync(log);
  }

  /** Runs `master` until what it prints holds all of these words. */
  async #until(args: string[], words: string[]): Promise<void> {
    const look = () => exec([...commandOf("master"), ...args], { env: this.#env });
    const isGood = ({ status, stdout }: { status: number; stdout: string }): boolean =>
      status === 0 && words.every((word) => stdout.includes(word));
    const seen = await poll(look, isGood, START);
    if (isGood(seen)) return;
    const logs = ["master", ...MINIONS].map((name) =>
      fs.readFileSync(path.join(this.root, `${name}.log`), "utf8").slice(-1000),
    );
    throw new UserError(
      `The demo's fleet did not start: master ${args.join(" ")}\n${seen.stdout}${seen.stderr}${logs.join("")}`,
    );
  }

  /** Starts the daemons, and returns when every minion has asked to join. */
  async start(haproxy: string): Promise<void> {
    await this.#configure(haproxy);
    this.#serve("master", "etc");
    for (const id of MINIONS) this.#serve("minion", id);
    await this.#until(
      ["keys", "list", "--out=json"],
      MINIONS.map((id) => `"${id}"`),
    );
  }

  answering(): Promise<void> {
    return this.#until(
      ["exec", "*", "test.ping", "--out=txt"],
      MINIONS.map((id) => `${id}: True`),
    );
  }

  /** Runs `master` in view of the user, and gives its exit status. `quiet` hides its standard output. */
  async master(args: string[], quiet = false): Promise<number> {
    const stdio = ["ignore", quiet ? "ignore" : "inherit", "inherit"] as const;
    const [file, ...words] = commandOf("master");
    const child = spawn(file, [...words, ...args], {
      env: this.#env,
      stdio: [...stdio],
    });
    const [status] = await once(child, "exit");
    return status ?? 1;
  }

  /** The version that each node has. */
  releases(): string[] {
    return WEB_NODES.map((id) => fs.readFileSync(path.join(this.root, id, "home/release"), "utf8").trim());
  }
}
