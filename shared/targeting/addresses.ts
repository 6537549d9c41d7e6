// IP addresses and networks, as Python's `ipaddress` knows them.
import ip from "ipaddr.js";
import { UserError } from "../errors.ts";
import type { Value } from "../values/value.ts";
import { parseAddress, prefixLength } from "./subnet.ts";

const MAX_HOSTS = 1n << 20n;

/** An address, with the prefix length that was written after it. */
export class Interface {
  readonly length: number;
  readonly version: number;

  constructor(
    readonly address: ip.IPv4 | ip.IPv6,
    readonly written: number | undefined,
  ) {
    this.version = address.kind() === "ipv4" ? 4 : 6;
    this.length = written ?? this.width;
  }

  static parse(value: Value): Interface | undefined {
    const [base = "", mask, surplus] = typeof value === "string" ? value.split("/") : [];
    const address = surplus === undefined ? parseAddress(base) : undefined;
    const length = address && prefixLength(address, mask);
    return address && length !== undefined ? new Interface(address, mask ? length : undefined) : undefined;
  }

  get width(): number {
    return this.version === 4 ? 32 : 128;
  }

  get size(): bigint {
    return 1n << BigInt(this.width - this.length);
  }

  contains(other: Interface): boolean {
    return other.version === this.version && other.address.match(this.address, this.length);
  }

  get number(): bigint {
    return BigInt(`0x${Buffer.from(this.address.toByteArray()).toString("hex")}`);
  }

  #spell(number: bigint): ip.IPv4 | ip.IPv6 {
    return ip.fromByteArray([...Buffer.from(number.toString(16).padStart(this.width / 4, "0"), "hex")]);
  }

  /** The network that it lies in. */
  get network(): Interface {
    return new Interface(this.#spell((this.number / this.size) * this.size), this.length);
  }

  get netmask(): string {
    return String(this.#spell((1n << BigInt(this.width)) - this.size));
  }

  get broadcast(): string {
    return String(this.#spell(this.network.number + this.size - 1n));
  }

  /** All of its network but the network's own address and IPv4's broadcast address. */
  hosts(): string[] {
    const { size } = this;
    if (size > MAX_HOSTS) throw new UserError(`${this} has more than ${MAX_HOSTS} hosts, too many to list.`);
    const first = this.network.number;
    const all = Array.from({ length: Number(size) }, (_, i) => String(this.#spell(first + BigInt(i))));
    return size <= 2n ? all : all.slice(1, this.version === 4 ? -1 : undefined);
  }

  toString(): string {
    return this.written === undefined ? this.address.toString() : `${this.address}/${this.written}`;
  }
}

export type Check = (one: Interface) => boolean;

export function within(networks: string): Check {
  const parsed = networks.split(" ").map(Interface.parse);
  return (one) => parsed.some((network) => network?.contains(one));
}

export const isPrivate = within(
  "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 " +
    "198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 " +
    "::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10",
);

export const isLoopback = within("127.0.0.0/8 ::1/128");
