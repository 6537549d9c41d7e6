// Where a request comes from.
import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";

/** Each of `allowed` is an address, a network or `*`. */
export function isAmong(address: string, allowed: readonly string[]): boolean {
  if (allowed.includes("*")) return true;
  if (!ipaddr.isValid(address)) return false;
  const ip = ipaddr.process(address);
  return allowed.some((one) => {
    if (!one.includes("/")) return ipaddr.process(one).toNormalizedString() === ip.toNormalizedString();
    const network = ipaddr.parseCIDR(one);
    return network[0].kind() === ip.kind() && ip.match(network);
  });
}

/** The peer, or behind trusted proxies the last address in `X-Forwarded-For` that is not one of them. */
export function addressOf({ socket, headersDistinct }: IncomingMessage, proxies: readonly string[]): string {
  const hops = (headersDistinct["x-forwarded-for"] ?? []).flatMap((line) => line.split(",")).map((hop) => hop.trim());
  let address = socket.remoteAddress ?? "";
  while (isAmong(address, proxies) && ipaddr.isValid(hops.at(-1) ?? "")) address = hops.pop() ?? "";
  return ipaddr.isValid(address) ? ipaddr.process(address).toString() : address;
}
