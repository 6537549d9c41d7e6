// firewalld, through the program firewall-cmd.
import { kind, readAs, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { linesOf, toolOutput } from "../../../shared/functions/tool.ts";

export const firewallCmd = (context: Context, ...words: string[]): Promise<string> =>
  toolOutput(context, ["firewall-cmd", ...words]);

export type Listing = Map<string, string[]>;

/** What `--list-all` and `--info-service` print: under each heading, the lines of each setting. */
export function parseListings(output: string): Map<string, Listing> {
  const listings = new Map<string, Listing>();
  let [listing, lines]: [Listing, string[]] = [new Map(), []];
  for (const line of linesOf(output)) {
    const [, key, value = ""] = /^ +([^:]+):(.*)/.exec(line) ?? [];
    if (line.startsWith("\t")) lines.push(line.trim());
    else if (key) {
      lines = [value.trim()];
      listing.set(key, lines);
    } else {
      listing = new Map();
      listings.set(line.trim(), listing);
    }
  }
  return listings;
}

export const spellForward = (src: string, dest: string, proto: string, address = ""): string =>
  `port=${src}:proto=${proto}:toport=${dest}:toaddr=${address}`;

export const forward = kind("PORT:PORT:PROTOCOL or PORT:PORT:PROTOCOL:ADDRESS", (value) => {
  const [, src, dest = "", proto = "", address] =
    /^([^:]+):([^:]*):(\w+)(?::(.*))?$/.exec(readAs(text(), value) ?? "") ?? [];
  return src === undefined ? undefined : spellForward(src, dest, proto, address);
});

export function describeForward(line: string): Record<string, string | undefined> {
  const [, src, proto, dest, address] = /^port=(.*):proto=(.*):toport=(.*):toaddr=(.*)$/.exec(line) ?? [];
  return { "Source port": src, "Destination port": dest, Protocol: proto, "Destination address": address };
}

/** firewalld prints each value of a rich rule in double quotes. */
export const richRule = kind("a rich rule", (value) =>
  readAs(text(), value)
    ?.trim()
    .replace(/=(?:"([^"]*)"|'([^']*)'|(\S+))|\s+/g, (found, ...values) =>
      found[0] === "=" ? `="${values[0] ?? values[1] ?? values[2]}"` : " ",
    ),
);
