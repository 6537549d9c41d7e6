// One table of one address family, through the programs iptables and iptables-save.
import { UserError } from "../../../shared/errors.ts";
import { oneOf, optional } from "../../../shared/functions/args.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { linesOf, operand, runTool, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { compileRegex } from "../../../shared/values/regex.ts";
import { str } from "../../../shared/values/repr.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { asList, equal } from "../../../shared/values/value.ts";
import { readLines, writeLines } from "../file/lines.ts";

export const table = optional(operand("The table."), "filter");
export const chain = operand("The chain.");
export const family = optional(oneOf(["ipv4", "ipv6"], "The address family."), "ipv4");

/** Where each family of systems loads its IPv4 and IPv6 rules from at boot. */
const BOOT_FILES: Readonly<Record<string, readonly string[]>> = {
  Debian: ["/etc/iptables/rules.v4", "/etc/iptables/rules.v6"],
  RedHat: ["/etc/sysconfig/iptables", "/etc/sysconfig/ip6tables"],
  Arch: ["/etc/iptables/iptables.rules", "/etc/iptables/ip6tables.rules"],
  Void: ["/etc/iptables/iptables.rules", "/etc/iptables/ip6tables.rules"],
  Gentoo: ["/var/lib/iptables/rules-save", "/var/lib/ip6tables/rules-save"],
  Alpine: ["/etc/iptables/rules-save", "/etc/iptables/rules6-save"],
};

/** How iptables says that a rule names a chain or a set that is not there. */
const NAMES_NOTHING = /does(n't| not) exist|Couldn't load target|No chain\/target/;

/** What a saved file says, without its dates and counters. */
const substance = (lines: readonly string[]): string[] =>
  lines.map((line) => line.replace(/^#.*|^\[\d+:\d+\]|\[\d+:\d+\]\s*$/, "").trim()).filter(Boolean);

export class Firewall {
  readonly program: string;
  readonly table: string;

  constructor(
    private readonly context: Context,
    private readonly where: { readonly family: string; readonly table?: string },
  ) {
    this.program = where.family === "ipv6" ? "ip6tables" : "iptables";
    this.table = where.table ?? "filter";
  }

  command(...words: string[]): string[] {
    return [this.program, "--wait", "-t", this.table, ...words];
  }

  run(...words: string[]): Promise<string> {
    return toolOutput(this.context, this.command(...words));
  }

  async has(chain: string, rule: string): Promise<boolean> {
    const { status, stderr } = await runTool(this.context, this.command("-C", chain, ...shellSplit(rule)));
    if (status > 1 && !NAMES_NOTHING.test(stderr)) throw new UserError(linesOf(stderr)[0] ?? `${this.program} failed.`);
    return status === 0;
  }

  /** Each chain's policy, which is `-` for a user's chain, and how many rules it has. */
  async chains(): Promise<Map<string, { policy: string; rules: number }>> {
    const chains = new Map<string, { policy: string; rules: number }>();
    for (const [verb, name = "", policy = "-"] of linesOf(await this.run("-S")).map(wordsOf)) {
      const known = chains.get(name);
      if (verb === "-P" || verb === "-N") chains.set(name, { policy, rules: 0 });
      else if (verb === "-A" && known) known.rules++;
    }
    return chains;
  }

  /** A negative position counts from the end: at -1 the rule goes before the last. */
  async insert(chain: string, position: number, rule: string): Promise<void> {
    const size = position < 0 ? ((await this.chains()).get(chain)?.rules ?? 0) : 0;
    await this.run(
      "-I",
      chain,
      String(position < 0 ? Math.max(1, size + position + 1) : position),
      ...shellSplit(rule),
    );
  }

  /** All tables, as iptables-save prints them. */
  async dump(): Promise<string[]> {
    return linesOf(await toolOutput(this.context, [`${this.program}-save`]));
  }

  bootFile(): string {
    const system = str(this.context.grains.get("os_family") ?? "");
    const file = BOOT_FILES[system]?.[this.where.family === "ipv6" ? 1 : 0];
    if (!file) throw new UserError(`${system} has no usual file of iptables rules. Name the file to use.`);
    return file;
  }

  async #toSave(): Promise<string[]> {
    const filters = asList(await call(this.context, "config.get", ["iptables.save_filters", []]));
    const patterns = filters.map((one) => compileRegex(str(one)));
    return (await this.dump()).filter((line) => !patterns.some((pattern) => pattern.search(line)));
  }

  async isSaved(file: string): Promise<boolean> {
    return equal(substance(readLines(file)), substance(await this.#toSave()));
  }

  async save(file: string): Promise<void> {
    writeLines(file, await this.#toSave(), { folders: {} });
  }
}
