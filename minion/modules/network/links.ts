// The machine's network interfaces, in the shape of `network.interfaces`.
import os from "node:os";
import type { Context } from "../../../shared/functions/context.ts";
import { rowsOf, toolOutput } from "../../../shared/functions/tool.ts";
import { which } from "../../../shared/host/exec.ts";
import { Interface } from "../../../shared/targeting/addresses.ts";

export type Assigned = {
  type?: string;
  address: string;
  netmask?: string;
  broadcast?: string | null;
  label?: string;
  prefixlen?: string;
  scope?: string | null;
};

export type Link = {
  up: boolean;
  parent?: string;
  hwaddr?: string;
  inet?: Assigned[];
  inet6?: Assigned[];
  secondary?: Assigned[];
};

/** The word that follows another in a line of `ip`. */
export const after = (words: readonly string[], word: string): string | null =>
  words.includes(word) ? (words[words.indexOf(word) + 1] ?? null) : null;

function assign(link: Link, words: readonly string[]): void {
  const [type, written = ""] = words;
  const parsed = Interface.parse(written);
  if (!parsed || (type !== "inet" && type !== "inet6")) return;
  const address = written.replace(/\/.*/, "");
  const assigned =
    type === "inet"
      ? { address, netmask: parsed.netmask, broadcast: after(words, "brd"), label: words.at(-1) }
      : { address, prefixlen: String(parsed.length), scope: after(words, "scope") };
  if (words.includes("secondary")) link.secondary = [...(link.secondary ?? []), { type, ...assigned }];
  else link[type] = [...(link[type] ?? []), assigned];
}

/** The text is read, as older versions of `ip` and BusyBox's print no JSON. */
function fromIp(output: string): Map<string, Link> {
  const links = new Map<string, Link>();
  for (const block of output.split(/^(?=\d+: )/m)) {
    const [, name, parent, flags = ""] = /^\d+: ([^@\s]+)(?:@(\S+))?: <(.*?)>/.exec(block) ?? [];
    if (name === undefined) continue;
    const rows = rowsOf(block).slice(1);
    const hwaddr = rows.find(([type]) => type?.startsWith("link/"))?.[1];
    const link: Link = { up: flags.split(",").includes("UP"), parent, hwaddr };
    for (const words of rows) assign(link, words);
    links.set(name, link);
  }
  return links;
}

/** Node knows only those that are up and have an address, and no broadcast addresses. */
function fromNode(): Map<string, Link> {
  const links = new Map<string, Link>();
  for (const [label, addresses = []] of Object.entries(os.networkInterfaces())) {
    const [name = ""] = label.split(":");
    const link = links.get(name) ?? { up: true, hwaddr: addresses[0]?.mac };
    for (const { family, cidr, address, internal, scopeid } of addresses) {
      const scope = internal ? "host" : scopeid ? "link" : "global";
      assign(link, [family === "IPv4" ? "inet" : "inet6", cidr ?? address, "scope", scope, label]);
    }
    links.set(name, link);
  }
  return links;
}

export const readLinks = async (context: Context): Promise<Map<string, Link>> =>
  which("ip") ? fromIp(await toolOutput(context, ["ip", "addr", "show"])) : fromNode();

/** A link's addresses of both versions, secondary ones too. */
export const addressesOf = ({ inet = [], inet6 = [], secondary = [] }: Link): Interface[] =>
  [...inet, ...inet6, ...secondary].flatMap(
    ({ address, netmask, prefixlen }) => Interface.parse(`${address}/${netmask ?? prefixlen}`) ?? [],
  );
