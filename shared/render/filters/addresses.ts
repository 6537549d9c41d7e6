// Filters over IP addresses, with the classes of address that Python's `ipaddress` knows.
import { UserError } from "../../errors.ts";
import { anyValue, flag, integer, kind, listOf, oneOf, optional, text, words } from "../../functions/args.ts";
import { defineFilter, type Filter } from "../../jinja/filter.ts";
import { type Check, Interface, isLoopback, isPrivate, within } from "../../targeting/addresses.ts";
import { didYouMean } from "../../values/nearest.ts";
import { repr } from "../../values/repr.ts";
import { asList, int, isDict, isList, type Value } from "../../values/value.ts";

const CLASSES = new Map<string, Check>(
  Object.entries({
    private: isPrivate,
    "global public": (one: Interface) => !isPrivate(one),
    "link-local linklocal link_local ll": within("169.254.0.0/16 fe80::/10"),
    "loopback lo": isLoopback,
    multicast: within("224.0.0.0/4 ff00::/8"),
    reserved: within("240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9"),
    "site-local site_local sl": within("fec0::/10"),
    unspecified: within("0.0.0.0/32 ::/128"),
  }).flatMap(([names, check]) => names.split(" ").map((name) => [name, check] as const)),
);

function classNamed(name: string): Check {
  const check = CLASSES.get(name);
  if (!check) throw new UserError(`'${name}' is no class of address.${didYouMean(name, CLASSES.keys())}`);
  return check;
}

/** Those that are addresses of the version and of every class; IPv4 first. */
function pick(values: Value[], classes: string[], version?: number): Interface[] {
  const checks = classes.map(classNamed);
  return values
    .flatMap((value) => Interface.parse(value) ?? [])
    .filter((one) => (!version || one.version === version) && checks.every((check) => check(one)))
    .sort((a, b) => a.version - b.version);
}

const addressArgs = { value: anyValue(), options: optional(words(), []) };

const isAddress = (version?: number): Filter =>
  defineFilter(addressArgs, ({ value, options }) => pick([value], options, version).length > 0);

const addresses = (version?: number): Filter =>
  defineFilter(addressArgs, ({ value, options }) => {
    const found = pick(asList(value), options, version).map(String);
    return isList(value) ? found : (found[0] ?? null);
  });

const describing = (describe: (one: Interface) => Value): Filter =>
  defineFilter({ ...addressArgs, version: optional(oneOf(["4", "6"])) }, ({ value, options, version }) => {
    const found = pick(asList(value), options, Number(version)).map(describe);
    return isList(value) && found.length ? found : (found[0] ?? null);
  });

export const [is_ip, is_ipv4, is_ipv6] = [isAddress(), isAddress(4), isAddress(6)];
export const [ipaddr, ipv4, ipv6] = [addresses(), addresses(4), addresses(6)];
export const ip_host = describing((one) => `${one.address}/${one.length}`);
export const network_hosts = describing((one) => one.hosts());
export const network_size = describing((one) => int(one.size));

function bracketed(value: Value): Value {
  const one = Interface.parse(value);
  return one?.version === 6 ? String(one).replace(/^[^/]+/, "[$&]") : value;
}

export const ipwrap = defineFilter({ value: anyValue() }, ({ value }) =>
  isList(value) ? value.map(bracketed) : bracketed(value),
);

const network = kind("a network such as 10.0.0.0/8", Interface.parse);

export const filter_by_networks = defineFilter(
  { values: anyValue(), networks: optional(listOf(network())) },
  ({ values, networks }) => {
    if (!networks) return values;
    const isInside = (value: Value): boolean => {
      const one = Interface.parse(value);
      if (!one) throw new UserError(`filter_by_networks: ${repr(value)} is not an IP address.`);
      return networks.some((each) => each.contains(one));
    };
    const inside = (list: Value): Value[] => asList(list).filter(isInside);
    return isDict(values) ? new Map([...values].map(([name, list]) => [name, inside(list)])) : inside(values);
  },
);

export const mac_str_to_bytes = defineFilter({ value: text() }, ({ value }) => {
  const hex = value.length === 17 ? value.replaceAll(value.charAt(2), "") : value;
  if (!/^[\da-f]{12}$/i.test(hex)) throw new UserError(`'${value}' is not a MAC address.`);
  return Buffer.from(hex, "hex");
});

const CONNECT_MS = 2000;

async function accepts(host: string, port: number): Promise<boolean> {
  const { connect } = await import("node:net");
  const socket = connect({ host, port, timeout: CONNECT_MS });
  const connected = await new Promise<boolean>((resolve) => {
    socket.once("connect", () => resolve(true));
    for (const event of ["error", "timeout"]) socket.once(event, () => resolve(false));
  });
  socket.destroy();
  return connected;
}

/** The first of a host's addresses that accepts a connection, or else its first. Failing is an error, `safe` or not. */
export const dns_check = defineFilter(
  { addr: text(), port: integer(), safe: optional(flag()), ipv6: optional(flag()) },
  async ({ addr, port, ipv6 }) => {
    const { lookup } = await import("node:dns/promises");
    const all = await lookup(addr, { all: true, family: ipv6 === false ? 4 : 0 }).catch(() => []);
    const found = ipv6 ? all.toSorted((a, b) => b.family - a.family) : all;
    if (!found[0]) throw new UserError(`dns_check: the name '${addr}' does not resolve.`);
    for (const { address } of found) if (await accepts(address, port)) return bracketed(address);
    return bracketed(found[0].address);
  },
);
