import os from "node:os";
import { askResolver, fullHostName, type HostEntry, hostsFile, wordsByLine } from "../../shared/host/names.ts";
import { attempt, type Grains, namesIn, type Remembered, textOf } from "./system.ts";

const RESOLVER_MEMORY_MS = 3_600_000;

const isV6 = (address: string): boolean => address.includes(":");
const isV4 = (address: string): boolean => !isV6(address);
const unique = (items: readonly string[]): string[] => [...new Set(items)];

function sortKey(address: string): string {
  if (isV4(address)) return address.replace(/\d+/g, (part) => part.padStart(3, "0"));
  const groups = address.split(":").filter(Boolean).length;
  const full = address.replace("::", `:${"0:".repeat(8 - groups)}`).split(":");
  return full.flatMap((group) => (group ? group.padStart(4, "0") : [])).join("");
}

const inOrder = (addresses: readonly string[]): string[] =>
  unique(addresses).sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));

function interfaces(): { addresses: Map<string, string[]>; hardware: Map<string, string> } {
  // Node lists only those that are up and have an address, and lists an alias such as eth0:1 apart.
  const names = namesIn("/sys/class/net").filter((name) => name !== "bonding_masters");
  const addresses = new Map(names.map((name): [string, string[]] => [name, []]));
  const hardware = new Map(names.map((name) => [name, textOf(`/sys/class/net/${name}/address`)]));
  for (const [label, found = []] of Object.entries(attempt(os.networkInterfaces) ?? {})) {
    const [name = ""] = label.split(":");
    addresses.set(name, [...(addresses.get(name) ?? []), ...found.map(({ address }) => address)]);
    if (found[0]) hardware.set(name, found[0].mac);
  }
  return { addresses, hardware };
}

function gatewayGrains(): Grains {
  const v4 = wordsByLine(textOf("/proc/net/route")).find((row) => row[1] === "00000000" && row[7] === "00000000")?.[2];
  const v6 = wordsByLine(textOf("/proc/net/ipv6_route")).find((row) => row[1] === "00" && row[9] !== "lo")?.[4];
  const gateway = (hex: string | undefined, spell: (hex: string) => string): string | boolean =>
    hex !== undefined && (/^0+$/.test(hex) || spell(hex));
  const ip4 = gateway(v4, (hex) => Buffer.from(hex, "hex").reverse().join("."));
  const ip6 = gateway(v6, (hex) => new URL(`http://[${hex.match(/.{4}/g)?.join(":")}]`).hostname.slice(1, -1));
  return { ip_gw: Boolean(ip4 || ip6), ip4_gw: ip4, ip6_gw: ip6 };
}

export function dnsGrain(resolvConf: string): Grains {
  const lines = wordsByLine(resolvConf.replace(/;.*/g, ""));
  const all = (word: string): string[][] => lines.filter(([first]) => first === word).map((line) => line.slice(1));
  const servers = unique(all("nameserver").flatMap((words) => words.slice(0, 1)));
  return {
    nameservers: servers,
    ip4_nameservers: servers.filter(isV4),
    ip6_nameservers: servers.filter(isV6),
    sortlist: all("sortlist").flat(),
    domain: all("domain").at(-1)?.[0] ?? "",
    search: all("search").at(-1) ?? [],
    options: unique(all("options").flat()),
  };
}

function nameGrains(own: readonly string[], askForAll: boolean | undefined, remembered: Remembered): Grains {
  const hour = Math.floor(Date.now() / RESOLVER_MEMORY_MS);
  const resolve: typeof askResolver = (database, keys) =>
    remembered.get(`${database} ${keys}`, String(hour), () => askResolver(database, keys));
  const hosts = hostsFile();
  const fqdn = fullHostName(resolve);
  const listed = hosts.filter(({ names }) => names.includes(fqdn));
  const found = unique(
    (listed.length || !fqdn.includes(".") ? listed : resolve("ahosts", [fqdn])).map(({ address }) => address),
  );
  const outward = own.filter((address) => !/^(127\.|::1$|fe80:)/.test(address));
  let reverse: HostEntry[] = askForAll === false ? [] : hosts.filter(({ address }) => outward.includes(address));
  if (askForAll && outward.length) reverse = resolve("hosts", outward);
  const [host = "", ...domain] = fqdn.split(".");
  return {
    localhost: os.hostname(),
    fqdn,
    host,
    domain: domain.join("."),
    fqdn_ip4: found.filter(isV4),
    fqdn_ip6: found.filter(isV6),
    fqdns: unique(reverse.flatMap(({ names }) => names.filter((name) => name.includes(".")))).sort(),
  };
}

export function networkGrains(askForAll: boolean | undefined, remembered: Remembered): Grains {
  const { addresses, hardware } = interfaces();
  const only = (keep: (address: string) => boolean) =>
    new Map([...addresses].map(([name, all]) => [name, all.filter(keep)]));
  const own = [...addresses.values()].flat();
  return {
    ...nameGrains(own, askForAll, remembered),
    ip_interfaces: addresses,
    ip4_interfaces: only(isV4),
    ip6_interfaces: only(isV6),
    hwaddr_interfaces: hardware,
    ipv4: inOrder(own.filter(isV4)),
    ipv6: inOrder(own.filter(isV6)),
    ...gatewayGrains(),
    dns: dnsGrain(textOf("/etc/resolv.conf")),
  };
}
