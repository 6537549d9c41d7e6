// Asks DNS servers directly, so the program `dig` is not needed. Answers are spelt as `dig +short` spells them.
import { lookup, Resolver } from "node:dns/promises";
import { codeOf, messageOf, UserError } from "../../../shared/errors.ts";
import { optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { parseAddress } from "../../../shared/targeting/subnet.ts";

export const nameserver = optional(text("The server to ask, as HOST or HOST:PORT. By default, the system's."));

const NO_RECORD = ["ENOTFOUND", "ENODATA"];

async function serverAddress(server: string): Promise<string> {
  if (parseAddress(server)) return server;
  const [, host = "", port = "53"] = /^\[?(.+?)\]?(?::(\d+))?$/.exec(server) ?? [];
  const found = await lookup(host).catch(() => undefined);
  if (!found || !(Number(port) > 0 && Number(port) < 65_536)) {
    throw new UserError(`The name server '${server}' must be a known host, with a port up to 65535 or none.`);
  }
  return found.family === 6 ? `[${found.address}]:${port}` : `${found.address}:${port}`;
}

export class Records {
  constructor(
    private readonly context: Context,
    private readonly server?: string,
  ) {}

  /** As in Salt, a server that fails gives no records, and a warning. */
  async #ask<T>(name: string, query: (resolver: Resolver) => Promise<T[]>): Promise<T[]> {
    const resolver = new Resolver({ timeout: 5000, tries: 2 });
    if (this.server) resolver.setServers([await serverAddress(this.server)]);
    try {
      return await query(resolver);
    } catch (error) {
      if (!NO_RECORD.includes(codeOf(error) ?? ""))
        this.context.log.warning(`Cannot look ${name} up: ${messageOf(error)}`);
      return [];
    }
  }

  addresses(name: string, type: "A" | "AAAA" = "A"): Promise<string[]> {
    return this.#ask(name, (resolver) => (type === "A" ? resolver.resolve4(name) : resolver.resolve6(name)));
  }

  async names(name: string, type: "CNAME" | "NS" | "PTR"): Promise<string[]> {
    return (await this.#ask(name, (resolver) => resolver.resolve(name, type))).map((one) => `${one}.`);
  }

  /** Each as its priority and its host. */
  async exchanges(name: string): Promise<[string, string][]> {
    const found = await this.#ask(name, (resolver) => resolver.resolveMx(name));
    return found.map(({ priority, exchange }) => [String(priority), `${exchange}.`]);
  }

  /** Each in the pieces that it is stored in. */
  texts(name: string): Promise<string[][]> {
    return this.#ask(name, (resolver) => resolver.resolveTxt(name));
  }

  /** The networks that a domain's SPF policy allows. `seen` ends policies that include each other. */
  async senders(domain: string, seen = new Set<string>()): Promise<string[]> {
    if (seen.has(domain)) return [];
    seen.add(domain);
    const policy = (await this.texts(domain)).map((pieces) => pieces.join("")).find((one) => one.startsWith("v=spf1 "));
    const networks: string[] = [];
    for (const [, network, other] of policy?.matchAll(/ [+~]?(?:ip[46]:(\S+)|(?:include:|redirect=)(\S+))/g) ?? []) {
      networks.push(...(network ? [network] : await this.senders(other ?? "", seen)));
    }
    return networks;
  }
}
