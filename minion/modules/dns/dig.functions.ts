import { anyValue, flag, oneOf, optional, text } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { Interface } from "../../../shared/targeting/addresses.ts";
import { str } from "../../../shared/values/repr.ts";
import type { Data } from "../../../shared/values/value.ts";
import { nameserver, Records } from "./records.ts";

const query = (
  summary: string,
  ask: (records: Records, host: string, context: Context) => Promise<Data>,
): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "reads",
    args: { host: text("What to look up."), nameserver },
    run: ({ host, nameserver }, context) => ask(new Records(context, nameserver), host, context),
  });

export const A = query("A name's IPv4 addresses.", (records, host) => records.addresses(host));
export const AAAA = query("A name's IPv6 addresses.", (records, host) => records.addresses(host, "AAAA"));

export const CNAME = query("The name that a name stands for, or an empty text.", async (records, host) =>
  (await records.names(host, "CNAME")).join("\n"),
);

export const PTR = query("An address's names.", async (records, host, context) =>
  records.names(str(await call(context, "network.reverse_ip", [host])), "PTR"),
);

export const TXT = query("A name's text records, each piece in quotes.", async (records, host) =>
  (await records.texts(host)).map((pieces) => pieces.map((one) => `"${one.replace(/["\\]/g, "\\$&")}"`).join(" ")),
);

const domain = text("The domain.");
const resolve = flag("Give addresses in place of names.");

export const NS = defineFunction({
  summary: "A domain's name servers.",
  effect: "reads",
  args: { domain, resolve: optional(resolve, true), nameserver },
  async run({ domain, resolve, nameserver }, context) {
    const records = new Records(context, nameserver);
    const names = await records.names(domain, "NS");
    return resolve ? (await Promise.all(names.map((name) => records.addresses(name)))).flat() : names;
  },
});

export const MX = defineFunction({
  summary: "A domain's mail servers, each as its priority and its name.",
  effect: "reads",
  args: { domain, resolve: optional(resolve, false), nameserver },
  async run({ domain, resolve, nameserver }, context) {
    const records = new Records(context, nameserver);
    const found = await records.exchanges(domain);
    return resolve ? Promise.all(found.map(async ([rank, name]) => [rank, (await records.addresses(name))[0]])) : found;
  },
});

export const SPF = defineFunction({
  summary: "The networks that may send a domain's mail.",
  effect: "reads",
  args: {
    domain,
    record: optional(oneOf(["SPF", "TXT"], "With either, the TXT record is read: the SPF type is obsolete.")),
    nameserver,
  },
  run: ({ domain, nameserver }, context) => new Records(context, nameserver).senders(domain),
});

export const check_ip = defineFunction({
  summary: "Whether a text is an IP address, with or without a prefix length.",
  effect: "reads",
  args: { addr: anyValue("The text.") },
  aliases: { ip_addr: "addr" },
  run({ addr }) {
    const parsed = Interface.parse(addr);
    return parsed !== undefined && parsed.length >= (parsed.version === 4 ? 1 : 8);
  },
});

export { A as a, AAAA as aaaa, CNAME as cname, MX as mx, NS as ns, PTR as ptr, SPF as spf };
