import ipaddr from "ipaddr.js";
import { asList } from "../values/value.ts";
import { type Matcher, matcher, TargetError } from "./matcher.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export function parseAddress(text: string): Address | undefined {
  if (!text.includes(":")) return ipaddr.IPv4.isValidFourPartDecimal(text) ? ipaddr.IPv4.parse(text) : undefined;
  return ipaddr.IPv6.isValid(text) ? ipaddr.IPv6.parse(text) : undefined;
}

export function prefixLength(address: Address, mask: string | undefined): number | undefined {
  const width = address.kind() === "ipv4" ? 32 : 128;
  if (mask === undefined) return width;
  if (/^\d+$/.test(mask)) return Number(mask) <= width ? Number(mask) : undefined;
  return (width === 32 ? parseAddress(mask)?.prefixLengthFromSubnetMask() : undefined) ?? undefined;
}

/** An address, or a network with a prefix length or a mask, against the `ipv4` and `ipv6` grains. */
export function compileSubnet(expression: string): Matcher {
  const [base = "", mask, surplus] = expression.split("/");
  const network = parseAddress(base);
  const length = network && prefixLength(network, mask);
  if (!network || length === undefined || surplus !== undefined) {
    throw new TargetError(`The target '${expression}' is neither an IP address nor a network such as 10.0.0.0/8.`);
  }
  const family = network.kind();
  const start = (family === "ipv4" ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(`${base}/${length}`);
  if (start.toNormalizedString() !== network.toNormalizedString()) {
    throw new TargetError(`The target '${expression}' has host bits set. Did you mean '${start}/${length}'?`);
  }
  const isInside = (text: unknown): boolean => {
    const address = typeof text === "string" ? parseAddress(text) : undefined;
    return address?.kind() === family && address.match(network, length);
  };
  return matcher(({ grains }) => asList(grains?.get(family)).some(isInside), "grains");
}
