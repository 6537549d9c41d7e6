import os from "node:os";
import { either, flag, number, oneOf, optional } from "../../../shared/functions/args.ts";
import { defineFunction, withStatus } from "../../../shared/functions/function.ts";
import { operand, runTool, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { fullHostName } from "../../../shared/host/names.ts";
import { allProcesses } from "../ps/process.ts";
import { procRows } from "../status/proc.ts";
import { after } from "./links.ts";
import { type Endpoint, establishedTcp, type Route, routeTable, sockets } from "./sockets.ts";

export const get_hostname = defineFunction({
  summary: "The machine's host name.",
  effect: "reads",
  args: {},
  run: () => os.hostname(),
});

export const get_fqdn = defineFunction({
  summary: "The machine's host name, with its domain.",
  effect: "reads",
  args: {},
  run: () => fullHostName(),
});

const family = optional(oneOf(["inet", "inet6"], "Only the routes of IPv4, or of IPv6."));
const routesOf = (wanted?: string): Route[] => routeTable().filter((one) => !wanted || one.addr_family === wanted);

export const routes = defineFunction({
  summary: "The routing table.",
  effect: "reads",
  args: { family },
  run: ({ family }) => routesOf(family),
});

export const default_route = defineFunction({
  summary: "The default routes.",
  effect: "reads",
  args: { family },
  run: ({ family }) => routesOf(family).filter((one) => one.netmask === "0.0.0.0" || one.destination === "::/0"),
});

export const get_route = defineFunction({
  summary: "The `gateway`, `interface` and `source` address that packets to an address would take.",
  effect: "reads",
  args: { ip: operand("The address.") },
  async run({ ip }, context) {
    const words = wordsOf((await toolOutput(context, ["ip", "route", "get", ip])).replace(/via inet6?/, "via"));
    return {
      destination: ip,
      gateway: after(words, "via"),
      interface: after(words, "dev"),
      source: after(words, "src"),
    };
  },
});

/** Each socket's process, as `PID/NAME`. */
function socketOwners(): Map<string, string> {
  const owners = new Map<string, string>();
  for (const one of allProcesses().reverse()) {
    for (const { target } of one.descriptors) owners.set(target, `${one.pid}/${one.name}`);
  }
  return owners;
}

export const netstat = defineFunction({
  summary: "All TCP and UDP sockets, with their programs.",
  effect: "reads",
  args: {},
  run() {
    const owners = socketOwners();
    const spell = ({ address, port }: Endpoint): string => `${address}:${port || "*"}`;
    return ["tcp", "tcp6", "udp", "udp6"].flatMap(sockets).map((one) => ({
      proto: one.proto,
      "recv-q": String(one.receiveQueue),
      "send-q": String(one.sendQueue),
      "local-address": spell(one.local),
      "remote-address": spell(one.remote),
      state: one.proto.startsWith("tcp") ? one.state : undefined,
      user: one.uid,
      inode: one.inode,
      program: owners.get(`socket:[${one.inode}]`) ?? "-",
    }));
  },
});

export const active_tcp = defineFunction({
  summary: "The established TCP connections, numbered from 0.",
  effect: "reads",
  args: {},
  run() {
    const all = establishedTcp().map(({ local, remote }) => ({
      local_addr: local.address,
      local_port: local.port,
      remote_addr: remote.address,
      remote_port: remote.port,
    }));
    return new Map(all.entries());
  },
});

export const arp = defineFunction({
  summary: "The IPv4 addresses of the machine's neighbours, by hardware address.",
  effect: "reads",
  args: {},
  run() {
    const answered = procRows("net/arp").filter(([, , flags], i) => i > 0 && flags !== "0x0");
    return new Map(answered.map(([address, , , hardware = ""]) => [hardware, address]));
  },
});

export const ping = defineFunction({
  summary: "Ping a host four times. Gives what `ping` prints.",
  effect: "reads",
  args: {
    host: operand("A name or an address."),
    timeout: optional(either(number(), flag(), "Seconds to wait for an answer.")),
    return_boolean: optional(flag("Give only whether it answered."), false),
  },
  async run({ host, timeout, return_boolean }, context) {
    const wait = timeout ? ["-W", String(Number(timeout))] : [];
    const { status, stdout, stderr } = await runTool(context, ["ping", ...wait, "-c", "4", host]);
    return return_boolean ? status === 0 : withStatus((stdout + stderr).trimEnd(), status);
  },
});
