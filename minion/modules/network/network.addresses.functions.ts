import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, kind, listOf, oneOf, optional, text, words } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { Interface, isLoopback, isPrivate } from "../../../shared/targeting/addresses.ts";
import { fnmatch } from "../../../shared/values/fnmatch.ts";
import { type Data, int } from "../../../shared/values/value.ts";
import { addressesOf, type Link, readLinks } from "./links.ts";

const address = kind("an IP address", Interface.parse);
const network = kind("a network such as 10.0.0.0/8", Interface.parse);

const filters = {
  interface: optional(words("Only the interfaces that match one of these globs.")),
  include_loopback: optional(flag("Include loopback addresses."), false),
};

/** In numeric order. */
async function ownAddresses(
  context: Context,
  version: number,
  args: Partial<Bound<typeof filters>>,
): Promise<Interface[]> {
  return [...(await readLinks(context))]
    .filter(([name]) => args.interface?.some((glob) => fnmatch(name, glob)) ?? true)
    .flatMap(([, link]) => addressesOf(link))
    .filter((one) => one.version === version && (args.include_loopback || !isLoopback(one)))
    .sort((a, b) => Number(a.number - b.number));
}

const distinct = (items: readonly unknown[]): string[] => [...new Set(items.map(String))];

const networksOf = (addresses: readonly Interface[]): Interface[] =>
  addresses.map((one) => one.network).sort((a, b) => Number(a.number - b.number) || a.length - b.length);

/** As in Salt, what is not a network holds nothing. */
function inside(cidr: string, { log }: Context): (one: Interface) => boolean {
  const parsed = Interface.parse(cidr);
  if (parsed && parsed.number === parsed.network.number) return (one) => parsed.contains(one);
  log.error(`'${cidr}' is not a network, so no address is in it.${parsed ? ` Did you mean '${parsed.network}'?` : ""}`);
  return () => false;
}

const addressList = (version: number): FunctionDefinition =>
  defineFunction({
    summary: `The machine's IPv${version} addresses, in order.`,
    effect: "reads",
    args: {
      ...filters,
      cidr: optional(text("Only those in this network.")),
      type: optional(oneOf(["public", "private"], "Only those of this kind.")),
    },
    async run({ cidr, type, ...args }, context) {
      const found = (await ownAddresses(context, version, args))
        .filter(cidr ? inside(cidr, context) : () => true)
        .filter((one) => !type || isPrivate(one) === (type === "private"));
      return distinct(found.map((one) => one.address));
    },
  });

export const [ip_addrs, ip_addrs6] = [addressList(4), addressList(6)];
export const [ipaddrs, ipaddrs6] = [ip_addrs, ip_addrs6];

const describeNetwork = ({ address, netmask, size, length }: Interface): Data => ({
  address: String(address),
  netmask,
  num_addresses: int(size),
  prefixlen: length,
});

const networkList = (version: number): FunctionDefinition =>
  defineFunction({
    summary: `The IPv${version} networks that the machine is in.`,
    effect: "reads",
    args: { ...filters, verbose: optional(flag("Give each one's address, mask and size."), false) },
    async run({ verbose, ...args }, context) {
      const found = networksOf(await ownAddresses(context, version, args));
      return verbose ? new Map(found.map((one) => [String(one), describeNetwork(one)])) : distinct(found);
    },
  });

export const [ip_networks, ip_networks6] = [networkList(4), networkList(6)];

const subnetList = (version: number): FunctionDefinition =>
  defineFunction({
    summary: `The IPv${version} networks that the machine is in, but for loopback.`,
    effect: "reads",
    args: { interfaces: optional(words("Only these interfaces.")) },
    run: async ({ interfaces }, context) =>
      distinct(networksOf(await ownAddresses(context, version, { interface: interfaces }))),
  });

export const [subnets, subnets6] = [subnetList(4), subnetList(6)];

export const interfaces = defineFunction({
  summary: "Each network interface's state and addresses.",
  notes: "Without the program `ip`, only interfaces that are up and have an address are listed.",
  effect: "reads",
  args: {},
  run: (_, context) => readLinks(context),
});

const ofLink = (summary: string, read: (link: Link) => Data): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { iface: text("The interface.") },
    async run({ iface }, context) {
      const links = await readLinks(context);
      const link = links.get(iface);
      if (!link) throw new UserError(`There is no interface '${iface}'. There are: ${[...links.keys()].join(", ")}.`);
      return read(link) ?? "";
    },
  });

export const hw_addr = ofLink("An interface's hardware address.", (link) => link.hwaddr);
export const hwaddr = hw_addr;
export const interface_ip = ofLink("An interface's first IPv4 address.", (link) => link.inet?.[0]?.address);
const details = ofLink("An interface's IPv4 addresses, with their masks.", (link) => link.inet);

export { details as interface };

export const ifacestartswith = defineFunction({
  summary: "The interfaces with an IPv4 address that starts with a text.",
  effect: "reads",
  args: { cidr: text("The text, such as 10.0.") },
  run: async ({ cidr }, context) =>
    [...(await readLinks(context)).values()]
      .flatMap(({ inet = [] }) => inet)
      .flatMap(({ address, label }) => (address.startsWith(cidr) ? [label] : [])),
});

export const in_subnet = defineFunction({
  summary: "Whether the machine has an address in a network. Loopback does not count.",
  effect: "reads",
  args: { cidr: text("The network.") },
  run: async ({ cidr }, context) =>
    (await ownAddresses(context, cidr.includes(":") ? 6 : 4, {})).some(inside(cidr, context)),
});

export const ip_in_subnet = defineFunction({
  summary: "Whether an address is in a network.",
  effect: "reads",
  args: { ip_addr: listOf(address(), "The address. Of a list, one is enough."), cidr: text("The network.") },
  run: ({ ip_addr, cidr }, context) => ip_addr.some(inside(cidr, context)),
});

export const calc_net = defineFunction({
  summary: "The network that an address is in.",
  effect: "reads",
  args: {
    ip_addr: address("The address, with or without a prefix length."),
    netmask: optional(text("A mask or a prefix length.")),
  },
  run({ ip_addr, netmask }) {
    const masked = netmask === undefined ? ip_addr : Interface.parse(`${ip_addr}/${netmask}`);
    if (!masked) throw new UserError(`'${netmask}' is not a mask or prefix length for ${ip_addr}.`);
    return String(masked.network);
  },
});

export const convert_cidr = defineFunction({
  summary: "A network's `network` address, `netmask` and `broadcast` address.",
  effect: "reads",
  args: { cidr: network("The network.") },
  run: ({ cidr }) => ({ network: String(cidr.network.address), netmask: cidr.netmask, broadcast: cidr.broadcast }),
});

const ofAddress = (summary: string, read: (one: Interface) => Data): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { ip_addr: address("The address.") },
    aliases: { ip: "ip_addr" },
    run: ({ ip_addr }) => read(ip_addr),
  });

const hexOf = (one: Interface): string => Buffer.from(one.address.toByteArray()).toString("hex");

export const is_private = ofAddress("Whether an address is not for the public internet.", isPrivate);
export const is_loopback = ofAddress("Whether an address is a loopback address.", isLoopback);
export const iphexval = ofAddress("An address in hexadecimal digits.", (one) => hexOf(one).toUpperCase());

export const reverse_ip = ofAddress("The name of an address's PTR record.", (one) =>
  one.version === 4
    ? `${one.address.toByteArray().reverse().join(".")}.in-addr.arpa`
    : `${[...hexOf(one)].reverse().join(".")}.ip6.arpa`,
);
