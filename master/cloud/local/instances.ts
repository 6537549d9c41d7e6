// An instance is a network namespace on a bridge, with a minion in it. It shares this machine's files and processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { type Config, ownFolder } from "../../../shared/config/config.ts";
import { codeOf } from "../../../shared/errors.ts";
import { replaceFile } from "../../../shared/host/atomic.ts";
import { exec, which } from "../../../shared/host/exec.ts";
import { isSingleFile, minionBinary, ownExecutable } from "../../../shared/host/executable.ts";
import { poll } from "../../../shared/host/poll.ts";
import { dumpYaml } from "../../../shared/render/yaml/dump.ts";
import { merge } from "../../../shared/values/merge.ts";
import { toDict } from "../../../shared/values/value.ts";
import { binaryOptions } from "../../binary.options.ts";
import { masterOptions } from "../../master.options.ts";
import { CloudError, type Enrolment, MINION_LABEL } from "../provider.ts";
import { type Backend, hasDevice, inside, namespaceFile, namespaceOf, run } from "./backend.ts";
import { enforce } from "./firewalls.ts";
import { hostOf, rangeOf, requireNetwork } from "./networks.ts";
import type { Kept, Records } from "./records.ts";
import { diskFolder } from "./storage.ts";

type Instance = Kept<"instance">;

const networkName = ({ spec }: Instance): string => spec.network ?? "default";
const bootDisk = ({ spec, address }: Instance): string => spec.disk_name ?? address.name;

function minionCommand(config: Config): string[] {
  if (isSingleFile()) return [minionBinary(binaryOptions.read(config).minion_binary)];
  return [process.execPath, path.join(path.dirname(ownExecutable()), "minion")];
}

function commandLineOf(pid: number): string[] {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
  } catch {
    return []; // It has ended.
  }
}

class Instances implements Backend<"instance"> {
  readonly replaces = ["image", "network", "disk_name"] as const;

  constructor(
    private readonly records: Records,
    private readonly config: Config,
  ) {}

  #folder({ address }: Instance): string {
    return path.join(this.records.folder, "instances", address.name);
  }

  #freeAddress(network: Kept<"network">): string {
    const taken = new Set(this.records.all("instance").map(({ ip }) => ip));
    for (let host = 2; host < 2 ** (32 - rangeOf(network)[1]) - 1; host++) {
      if (!taken.has(hostOf(network, host))) return hostOf(network, host);
    }
    throw new CloudError(`The network ${network.address.name} has no free address.`);
  }

  admit(kept: Instance): Instance {
    const network = requireNetwork(this.records, networkName(kept));
    const { disks = [], tags = [] } = kept.spec;
    const missing = disks.find((name) => !this.records.get("disk", { name }));
    if (missing) throw new CloudError(`There is no disk ${missing}. Declare it with cloud_disk.present.`);
    const own = [bootDisk(kept), ...disks];
    for (const other of this.records.all("instance").filter(({ id }) => id !== kept.id)) {
      const shared = [bootDisk(other), ...(other.spec.disks ?? [])].find((name) => own.includes(name));
      if (shared) throw new CloudError(`The disk ${shared} is in use by ${other.address.name}.`);
    }
    const spec = { ...kept.spec, network: networkName(kept), disk_name: bootDisk(kept), disks, tags };
    return { ...kept, spec, ip: kept.ip ?? this.#freeAddress(network) };
  }

  async realise(kept: Instance, creation?: { readonly enrolment?: Enrolment }): Promise<void> {
    this.#attachDisks(kept);
    const { name } = kept.address;
    if (!fs.existsSync(namespaceFile(this.records, name))) {
      fs.rmSync(path.join(this.#folder(kept), "rules"), { force: true });
      await run(["ip", "netns", "add", namespaceOf(this.records, name)]);
    }
    // Before it is plugged in, so that it is never open.
    await enforce(this.records, networkName(kept), "changed");
    await this.#plugIn(kept);
    if (creation?.enrolment) this.#configureMinion(kept, creation.enrolment);
    if (await this.#lacksMinion(kept)) await this.#startMinion(kept);
  }

  #attachDisks(kept: Instance): void {
    const [boot, links] = [{ name: bootDisk(kept) }, path.join(this.#folder(kept), "disks")];
    if (!this.records.get("disk", boot)) {
      const { [MINION_LABEL]: _, ...labels } = kept.labels;
      const spec = { size: kept.spec.disk_size ?? 10, image: kept.spec.image };
      this.records.put("disk", { id: `${kept.id}-boot`, address: boot, spec, labels });
    }
    fs.mkdirSync(diskFolder(this.records, boot.name), { recursive: true });
    fs.rmSync(links, { recursive: true, force: true });
    fs.mkdirSync(links, { recursive: true });
    for (const name of kept.spec.disks ?? []) fs.symlinkSync(diskFolder(this.records, name), path.join(links, name));
  }

  async #plugIn(kept: Instance): Promise<void> {
    const { records } = this;
    const [device, network] = [namespaceOf(records, kept.address.name), requireNetwork(records, networkName(kept))];
    if (!(await hasDevice(device))) {
      await run(["ip", "link", "add", device, "type", "veth", "peer", "name", "eth0", "netns", device]);
    }
    await run(["ip", "link", "set", device, "master", records.deviceName("network", network.address.name), "up"]);
    const commands = [
      ...["link set lo up", "link set eth0 up", `address replace ${kept.ip}/${rangeOf(network)[1]} dev eth0`],
      `route replace default via ${hostOf(network, 1)}`,
    ];
    await run([...inside(records, kept.address.name), "ip", "-batch", "-"], `${commands.join("\n")}\n`);
  }

  #configureMinion(kept: Instance, { options, token }: Enrolment): void {
    const [root, { interface: listening, ret_port }] = [this.#folder(kept), masterOptions.read(this.config)];
    if (/^(127\.|::1$|localhost$)/.test(listening)) {
      throw new CloudError(`An instance cannot reach a master that listens on ${listening}. Set 'interface: 0.0.0.0'.`);
    }
    const gateway = hostOf(requireNetwork(this.records, networkName(kept)), 1);
    const usual = toDict({
      ...{ master: ["0.0.0.0", "::"].includes(listening) ? gateway : listening, master_port: ret_port },
      enable_fqdns_grains: false,
      grains: { home: diskFolder(this.records, bootDisk(kept)), disks_folder: path.join(root, "disks") },
    });
    const keys = ownFolder({ ...this.config, root, role: "minion" }, "keys");
    fs.mkdirSync(keys, { recursive: true, mode: 0o700 });
    replaceFile(path.join(keys, "join.token"), `${token}\n`, { mode: 0o600 });
    const whole = merge(usual, options, { strategy: "recurse" }).set("root_dir", root);
    replaceFile(path.join(root, "minion"), dumpYaml(whole, { style: "block" }), { mode: 0o600 });
  }

  async #processes({ address }: Instance): Promise<number[]> {
    const { stdout } = await exec(["ip", "netns", "pids", namespaceOf(this.records, address.name)]);
    return (stdout.match(/\d+/g) ?? []).map(Number);
  }

  async #lacksMinion(kept: Instance): Promise<boolean> {
    if (!kept.labels[MINION_LABEL]) return false;
    return !(await this.#processes(kept)).some((pid) => commandLineOf(pid).includes(this.#folder(kept)));
  }

  async #startMinion(kept: Instance): Promise<void> {
    const folder = this.#folder(kept);
    const logFile = path.join(folder, "minion.log");
    const log = fs.openSync(logFile, "a", 0o600);
    const [nsenter = "", ...words] = inside(this.records, kept.address.name);
    // The master's own environment may hold the credentials of real clouds.
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, LANG: process.env.LANG };
    const args = [...words, ...minionCommand(this.config), "serve", "-c", folder];
    const child = spawn(which(nsenter) ?? nsenter, args, {
      env,
      cwd: "/",
      detached: true,
      stdio: ["ignore", log, log],
    });
    fs.closeSync(log);
    await once(child, "spawn");
    child.unref();
    const patience = { seconds: 60, intervalSeconds: 0.05 };
    if (
      await poll(
        () => this.#lacksMinion(kept),
        (lacks) => !lacks || child.exitCode !== null,
        patience,
      )
    ) {
      throw new CloudError(`The minion of ${kept.address.name} did not start. See ${logFile}.`);
    }
  }

  async observe(kept: Instance): ReturnType<Backend<"instance">["observe"]> {
    const shown = await exec(["ip", "link", "show", "dev", namespaceOf(this.records, kept.address.name)]);
    const unfinished = !/,UP\b.* master /.test(shown.stdout) || (await this.#lacksMinion(kept));
    return { outputs: { ip: kept.ip, private_ip: kept.ip }, status: unfinished ? "stopped" : "running", unfinished };
  }

  /** As when a machine is switched off, all that runs in its namespace ends. */
  async #switchOff(kept: Instance): Promise<void> {
    const killAll = async (): Promise<number> => {
      const pids = await this.#processes(kept);
      for (const pid of pids) {
        try {
          process.kill(pid, "SIGKILL");
        } catch (error) {
          if (codeOf(error) !== "ESRCH") throw error;
        }
      }
      return pids.length;
    };
    if (await poll(killAll, (left) => left === 0, { seconds: 60, intervalSeconds: 0.05 })) {
      throw new CloudError(`Some processes of ${kept.address.name} do not end.`);
    }
  }

  async dismantle(kept: Instance): Promise<void> {
    const { records } = this;
    const device = namespaceOf(records, kept.address.name);
    await this.#switchOff(kept);
    if (await hasDevice(device)) await run(["ip", "link", "delete", device]);
    if (fs.existsSync(namespaceFile(records, kept.address.name))) await run(["ip", "netns", "delete", device]);
    fs.rmSync(this.#folder(kept), { recursive: true, force: true });
    if (!kept.spec.delete_disk) return;
    fs.rmSync(diskFolder(records, bootDisk(kept)), { recursive: true, force: true });
    records.remove("disk", { name: bootDisk(kept) });
  }

  /** Its address may be given out again, so no firewall may still let it in. */
  afterRemoval(kept: Instance): Promise<void> {
    return enforce(this.records, networkName(kept), "changed");
  }
}

export const instances = (records: Records, config: Config): Backend<"instance"> => new Instances(records, config);
