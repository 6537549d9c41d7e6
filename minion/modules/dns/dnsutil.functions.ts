import { lookup } from "node:dns/promises";
import { UserError } from "../../../shared/errors.ts";
import { flag, optional, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { wordsByLine } from "../../../shared/host/names.ts";
import { str } from "../../../shared/values/repr.ts";
import { formatDate } from "../../../shared/values/strftime.ts";
import { truthy } from "../../../shared/values/value.ts";
import { readLines } from "../file/lines.ts";
import { existing } from "../file/paths.ts";
import { nameserver, Records } from "./records.ts";

export { check_ip, MX, NS, SPF } from "./dig.functions.ts";

const addresses = (type: "A" | "AAAA", family: number): FunctionDefinition =>
  defineFunction({
    summary: `A name's IPv${family} addresses. With no server named, /etc/hosts counts too.`,
    effect: "reads",
    args: { host: text("The name."), nameserver },
    async run({ host, nameserver }, context) {
      if (nameserver) return new Records(context, nameserver).addresses(host, type);
      const found = await lookup(host, { family, all: true }).catch(() => []);
      return [...new Set(found.map(({ address }) => address))];
    },
  });

export const [A, AAAA] = [addresses("A", 4), addresses("AAAA", 6)];

export const parse_hosts = defineFunction({
  summary: "The names of each address in a hosts file.",
  effect: "reads",
  args: { hostsfile: optional(text("The file."), "/etc/hosts"), hosts: optional(text("A text to read in its place.")) },
  run({ hostsfile, hosts }) {
    if (!hosts) existing(hostsfile);
    const names = new Map<string, string[]>();
    for (const [address = "", ...more] of wordsByLine(hosts || readLines(hostsfile).join("\n"))) {
      names.set(address, [...(names.get(address) ?? []), ...more]);
    }
    return names;
  },
});

export const serial = defineFunction({
  summary: "A zone's serial number, as YYYYMMDDnn. It is kept in a grain.",
  args: { zone: optional(text("The zone."), ""), update: optional(flag("Move on to the next number."), false) },
  async run({ zone, update }, context) {
    const grain = zone ? `dnsserial_${zone}` : "dnsserial";
    const stored = context.grains.get(grain) ?? null;
    const today = formatDate("%Y%m%d01");
    if (!update) return truthy(stored) ? stored : today;
    const last = truthy(stored) ? Number(str(stored)) : 0;
    if (!Number.isInteger(last))
      throw new UserError(`The grain ${grain} must be a whole number, not '${str(stored)}'.`);
    const next = String(Math.max(last + 1, Number(today)));
    await call(context, "grains.setval", [grain, next]);
    return next;
  },
});
