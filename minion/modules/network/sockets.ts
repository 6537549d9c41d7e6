// The kernel's tables of sockets and routes.
import os from "node:os";
import ip from "ipaddr.js";
import { procRows } from "../status/proc.ts";

const spell = (bytes: Buffer): string => String(ip.fromByteArray([...bytes]));

/** Most tables print an address as 32-bit numbers, in the machine's byte order. */
function addressFrom(hex = ""): string {
  const bytes = Buffer.from(hex, "hex");
  return String(ip.process(spell(os.endianness() === "LE" ? bytes.swap32() : bytes)));
}

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export interface Socket {
  readonly proto: string;
  readonly local: Endpoint;
  readonly remote: Endpoint;
  readonly state: string;
  readonly sendQueue: number;
  readonly receiveQueue: number;
  readonly uid: string;
  readonly inode: string;
}

const TCP_STATES =
  "UNKNOWN ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING".split(
    " ",
  );

const fromHex = (digits = ""): number => Number.parseInt(digits, 16);

function endpoint(written = ""): Endpoint {
  const [address, port] = written.split(":");
  return { address: addressFrom(address), port: fromHex(port) };
}

export const sockets = (proto: string): Socket[] =>
  procRows(`net/${proto}`)
    .slice(1)
    .map(([, local, remote, state, queues = "", , , uid = "", , inode = ""]) => ({
      proto,
      local: endpoint(local),
      remote: endpoint(remote),
      state: TCP_STATES[fromHex(state)] ?? "UNKNOWN",
      sendQueue: fromHex(queues.split(":")[0]),
      receiveQueue: fromHex(queues.split(":")[1]),
      uid,
      inode,
    }));

export const establishedTcp = (): Socket[] =>
  ["tcp", "tcp6"].flatMap(sockets).filter(({ state }) => state === "ESTABLISHED");

export type Route = Record<"addr_family" | "destination" | "gateway" | "netmask" | "flags" | "interface", string>;

const ROUTE_FLAGS = { U: 0x1, G: 0x2, H: 0x4, D: 0x10, M: 0x20, "!": 0x200, A: 0x40000, n: 0x200000, e: 0x400000 };

const flagLetters = (bits?: string): string =>
  Object.entries(ROUTE_FLAGS)
    .flatMap(([letter, bit]) => (fromHex(bits) & bit ? letter : []))
    .join("");

/** Without the routes that only refuse, of which IPv6 always has one. */
export function routeTable(): Route[] {
  const v4 = procRows("net/route")
    .slice(1)
    .map(([name = "", destination, gateway, flags, , , , mask]) => ({
      addr_family: "inet",
      destination: addressFrom(destination),
      gateway: addressFrom(gateway),
      netmask: addressFrom(mask),
      flags: flagLetters(flags),
      interface: name,
    }));
  const v6 = procRows("net/ipv6_route").map(([destination = "", length, , , gateway = "", , , , flags, name = ""]) => ({
    addr_family: "inet6",
    destination: `${spell(Buffer.from(destination, "hex"))}/${fromHex(length)}`,
    gateway: spell(Buffer.from(gateway, "hex")),
    netmask: "",
    flags: flagLetters(flags),
    interface: name,
  }));
  return [...v4, ...v6].filter(({ flags }) => !flags.includes("!"));
}
