// HAProxy's admin socket. It answers an error as plain text on a good connection, so every answer is checked.
import net from "node:net";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";

export const ADMIN_STATES = ["ready", "drain", "maint"] as const;
export type AdminState = (typeof ADMIN_STATES)[number];

export interface Server {
  readonly backend: string;
  readonly name: string;
  /** Such as `UP`, `UP 1/3`, `DOWN`, `DRAIN`, `MAINT` or `no check`. */
  readonly status: string;
  readonly weight: number;
  readonly sessions: number;
  readonly queued: number;
  readonly bytesIn: number;
  readonly bytesOut: number;
}

const ANSWER_SECONDS = 30;

/** A `;` would start another command and a blank another word, so a name is held to what HAProxy allows in one. */
function checked(name: string): string {
  if (/^[\w.:-]+$/.test(name)) return name;
  throw new UserError(
    `${JSON.stringify(name)} cannot be a name in HAProxy: use letters, digits, '-', '_', '.' and ':'.`,
  );
}

export class Admin {
  constructor(private readonly address: string) {}

  #ask(command: string): Promise<string> {
    const [, host, port] = /^\[?([^/]*?)\]?:(\d+)$/.exec(this.address) ?? [];
    return new Promise((resolve, reject) => {
      const socket = port ? net.connect(Number(port), host || "127.0.0.1") : net.connect(this.address);
      let answer = "";
      socket.setEncoding("utf8").setTimeout(ANSWER_SECONDS * 1000);
      socket.on("timeout", () => socket.destroy(new Error(`no answer in ${ANSWER_SECONDS} s`)));
      socket.on("data", (text) => {
        answer += text;
      });
      socket.on("end", () => resolve(answer.trim()));
      socket.on("error", (error) => {
        const advice = "Is it running with `stats socket ... level admin`? The option haproxy.socket says where.";
        reject(new UserError(`Cannot reach HAProxy at ${this.address}: ${messageOf(error)}. ${advice}`));
      });
      socket.write(`${command}\n`);
    });
  }

  /** A command whose good answer is silence. */
  async #order(command: string): Promise<void> {
    const answer = await this.#ask(command);
    if (answer) throw new UserError(`HAProxy refused '${command}': ${answer}`);
  }

  /** The rows of `show stat`, by the names in its header. */
  async #rows(): Promise<Record<string, string | undefined>[]> {
    const [header = "", ...lines] = (await this.#ask("show stat")).split("\n");
    if (!header.startsWith("# ")) throw new UserError(`HAProxy refused 'show stat': ${header || "it said nothing"}`);
    const names = header.slice(2).split(",");
    return lines.map((line) => Object.fromEntries(line.split(",").map((field, i) => [names[i], field])));
  }

  async frontends(): Promise<string[]> {
    return (await this.#rows()).flatMap((row) => (row.type === "0" && row.pxname) || []);
  }

  /** Each backend with its servers. */
  async backends(): Promise<Map<string, Server[]>> {
    const rows = await this.#rows();
    const backends = new Map(rows.filter((row) => row.type === "1").map((row) => [row.pxname ?? "", [] as Server[]]));
    for (const { type, pxname: backend = "", svname: name = "", status = "", weight, scur, qcur, bin, bout } of rows) {
      if (type !== "2") continue;
      const load = { sessions: Number(scur), queued: Number(qcur), bytesIn: Number(bin), bytesOut: Number(bout) };
      backends.get(backend)?.push({ backend, name, status, weight: Number(weight), ...load });
    }
    return backends;
  }

  async servers(backend: string): Promise<Server[]> {
    const backends = await this.backends();
    const servers = backends.get(checked(backend));
    if (servers) return servers;
    throw new UserError(`HAProxy has no backend '${backend}'.${didYouMean(backend, backends.keys())}`);
  }

  async server(backend: string, name: string): Promise<Server> {
    const servers = await this.servers(backend);
    const server = servers.find((one) => one.name === checked(name));
    if (server) return server;
    const known = servers.map((one) => one.name).join(", ") || "none";
    throw new UserError(`HAProxy's backend '${backend}' has no server '${name}'. It has: ${known}.`);
  }

  /** The server of that name in one backend, or with `*` in every backend that has it. */
  async everywhere(backend: string, name: string): Promise<Server[]> {
    if (backend !== "*") return [await this.server(backend, name)];
    const found = [...(await this.backends()).values()].flat().filter((one) => one.name === checked(name));
    if (found.length) return found;
    throw new UserError(`No backend of HAProxy has a server '${name}'.`);
  }

  setState({ backend, name }: Server, state: AdminState): Promise<void> {
    return this.#order(`set server ${checked(backend)}/${checked(name)} state ${state}`);
  }

  setWeight({ backend, name }: Server, weight: string): Promise<void> {
    if (!/^\d+%?$/.test(weight))
      throw new UserError(`A weight is a number from 0 to 256, or a percentage, not '${weight}'.`);
    return this.#order(`set server ${checked(backend)}/${checked(name)} weight ${weight}`);
  }

  /** Such as `5 (initial 1)`. */
  weight({ backend, name }: Server): Promise<string> {
    return this.#ask(`get weight ${checked(backend)}/${checked(name)}`);
  }
}
