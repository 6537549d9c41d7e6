// Firewall rules and address ranges, in the one spelling in which they are compared.
import ipaddr from "ipaddr.js";
import { kind, listOf, readAs, text } from "../../shared/functions/args.ts";
import { isPending } from "../../shared/functions/state.ts";

export interface Rule {
  readonly protocol: string;
  /** The first and last port, for a protocol that has ports. */
  readonly ports?: readonly [number, number];
}

const LAST_PORT = 65535;
const WITH_PORTS = ["tcp", "udp", "sctp"];
const WITHOUT_PORTS = ["icmp", "esp", "ah", "all"];

/** A protocol that has ports and names none has them all. */
export function formatRule({ protocol, ports: [from, to] = [0, LAST_PORT] }: Rule): string {
  if (!WITH_PORTS.includes(protocol)) return protocol;
  return `${protocol}:${from === to ? from : `${from}-${to}`}`;
}

/** Reads what `formatRule` wrote. */
export function parseRule(rule: string): Rule {
  const [protocol = "", from, to = from] = rule.split(/[:-]/);
  return from === undefined ? { protocol } : { protocol, ports: [Number(from), Number(to)] };
}

function readClause(clause: string): (string | undefined)[] {
  const [protocol = "", ports, surplus] = clause.split(":").map((part) => part.trim());
  if (ports === undefined && [...WITH_PORTS, ...WITHOUT_PORTS].includes(protocol)) return [formatRule({ protocol })];
  if (ports === undefined || surplus !== undefined || !WITH_PORTS.includes(protocol)) return [undefined];
  return ports.split(",").map((range) => {
    const [, from, to = from] = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(range) ?? [];
    const isSound = Number(from) <= Number(to) && Number(to) <= LAST_PORT;
    return isSound ? formatRule({ protocol, ports: [Number(from), Number(to)] }) : undefined;
  });
}

export const ruleList = kind("rules such as 'tcp:80,443; udp:5000-5100; icmp'", (value) => {
  const clauses = (readAs(listOf(text()), value) ?? []).flatMap((one) => one.toLowerCase().split(";"));
  const rules = clauses.filter((clause) => clause.trim()).flatMap(readClause);
  return rules.length && !rules.includes(undefined) ? [...new Set(rules as string[])].sort() : undefined;
});

/** `10.0.0.1/8` is `10.0.0.0/8`, and a lone address is a range of one. Undefined for anything else. */
export function normaliseRange(written: string): string | undefined {
  const [address = ""] = written.split("/");
  const isV4 = ipaddr.IPv4.isValidFourPartDecimal(address);
  const range = written.includes("/") ? written : `${written}/${isV4 ? 32 : 128}`;
  const family = isV4 ? ipaddr.IPv4 : ipaddr.IPv6;
  if (!family.isValidCIDR(range)) return undefined;
  return `${family.networkAddressFromCIDR(range)}/${family.parseCIDR(range)[1]}`;
}

export const addressRange = kind("an address range such as 10.0.0.0/16", (value) => {
  if (typeof value !== "string") return undefined;
  return isPending(value) ? value : normaliseRange(value.trim());
});
