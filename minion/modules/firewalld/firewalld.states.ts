import { UserError } from "../../../shared/errors.ts";
import { type Arg, flag, listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { planStages, type Stage } from "../../../shared/functions/stages.ts";
import { type Apply, defineState, type Plan } from "../../../shared/functions/state.ts";
import { awaiting, operand, runTool, withoutTool, wordsOf } from "../../../shared/functions/tool.ts";
import type { Data } from "../../../shared/values/value.ts";
import { describeForward, firewallCmd, forward, type Listing, parseListings, richRule } from "./client.ts";

/** firewall-cmd ends with one of these when the daemon, or the bus that leads to it, is down. */
const NOT_RUNNING = [36, 252];

/** One of the lists that a zone or a service has. */
interface Setting {
  /** Its key in `changes`, its label in a listing, and its word in `--add-WORD`. */
  readonly key: string;
  readonly label: string;
  readonly word: string;
}

/** Each by the argument that lists what it is to hold. */
const ZONE_SETTINGS = {
  block_icmp: { key: "icmp_types", label: "icmp-blocks", word: "icmp-block" },
  ports: { key: "ports", label: "ports", word: "port" },
  port_fwd: { key: "port_fwd", label: "forward-ports", word: "forward-port" },
  services: { key: "services", label: "services", word: "service" },
  interfaces: { key: "interfaces", label: "interfaces", word: "interface" },
  sources: { key: "sources", label: "sources", word: "source" },
  rich_rules: { key: "rich_rules", label: "rich rules", word: "rich-rule" },
} as const;

const jumbled = (rule: string): string => wordsOf(rule).sort().join(" ");

/** A zone or a service, in the permanent configuration. */
class Subject {
  private constructor(
    private readonly context: Context,
    private readonly type: "zone" | "service",
    private readonly name: string,
    private readonly all: readonly string[],
    private readonly listing: Listing | undefined,
  ) {}

  /** The plan of waiting, if firewalld cannot be asked yet. */
  static async read(context: Context, type: "zone" | "service", name: string): Promise<Subject | Plan> {
    const missing = withoutTool("firewall-cmd");
    if (missing) return missing;
    const { status, stdout, stderr } = await runTool(context, ["firewall-cmd", "--permanent", `--get-${type}s`]);
    if (NOT_RUNNING.includes(status)) return awaiting("firewalld is not running");
    if (status !== 0) throw new UserError(`firewall-cmd ended with status ${status}: ${stderr.trim()}`);
    const all = wordsOf(stdout);
    const info = all.includes(name) ? await firewallCmd(context, "--permanent", `--info-${type}=${name}`) : "";
    return new Subject(context, type, name, all, [...parseListings(info).values()][0]);
  }

  items(label: string): string[] {
    const lines = this.listing?.get(label) ?? [];
    return label === "rich rules" ? lines.filter(Boolean) : lines.flatMap(wordsOf);
  }

  #words(...words: string[]): string[] {
    return ["--permanent", `--${this.type}=${this.name}`, ...words];
  }

  stage(done: string, commands: readonly string[][], changes: Record<string, Data>): Stage {
    const run: Stage["run"] = async (context) => {
      for (const words of commands) await firewallCmd(context, ...words);
      return changes;
    };
    return { done, run };
  }

  making(): Stage | undefined {
    const command = ["--permanent", `--new-${this.type}=${this.name}`];
    const changes = this.type === "zone" ? { [this.name]: { old: this.all, new: this.name } } : {};
    return this.listing ? undefined : this.stage("made", [command], changes);
  }

  masquerading(wanted: boolean): Stage | undefined {
    if (this.items("masquerade").includes("yes") === wanted) return undefined;
    const masquerade = { old: "", new: `Masquerading successfully ${wanted ? "set" : "disabled"}.` };
    const command = this.#words(`--${wanted ? "add" : "remove"}-masquerade`);
    return this.stage(wanted ? "made to masquerade" : "made not to masquerade", [command], { masquerade });
  }

  /** A port may lie in a listed range, and a rich rule may be listed in another order. */
  async #covered({ word }: Setting, items: readonly string[]): Promise<string[]> {
    const covered: string[] = [];
    for (const item of items) {
      const { status } = await runTool(this.context, ["firewall-cmd", ...this.#words(`--query-${word}=${item}`)]);
      if (status === 0) covered.push(item);
    }
    return covered;
  }

  async filling(setting: Setting, wanted: readonly string[], prune: boolean): Promise<Stage | undefined> {
    const { key, label, word } = setting;
    const old = this.items(label);
    const unlisted = [...new Set(wanted)].filter((one) => !old.includes(one));
    const mayHide =
      word === "rich-rule" ? old.length > 0 : word === "port" && !prune && old.some((one) => one.includes("-"));
    const covered = mayHide ? await this.#covered(setting, unlisted) : [];
    const added = unlisted.filter((one) => !covered.includes(one));
    const removed = old.filter((one) => prune && !wanted.includes(one) && !covered.map(jumbled).includes(jumbled(one)));
    if (!added.length && !removed.length) return undefined;

    // An interface is in one zone at a time, so it is moved.
    const adding =
      word === "interface"
        ? added.map((one) => [`--change-interface=${one}`])
        : [added.map((one) => `--add-${word}=${one}`)];
    // Adding comes first, so that a failure shuts nobody out. Removing a port cuts it out of the added ranges too.
    const again = word === "port" && removed.length ? adding : [];
    const commands = [...adding, removed.map((one) => `--remove-${word}=${one}`), ...again].filter(
      (words) => words.length,
    );
    const show = (items: readonly string[]): Data => (key === "port_fwd" ? items.map(describeForward) : items);
    const done = [
      added.length && `given the ${label} ${added.join(", ")}`,
      removed.length && `rid of the ${label} ${removed.join(", ")}`,
    ];
    const changes = { [key]: { old: show(old), new: show(prune ? wanted : [...old, ...added]) } };
    return this.stage(
      done.filter(Boolean).join(", and "),
      commands.map((words) => this.#words(...words)),
      changes,
    );
  }

  /** Whatever was written is put in force, after a failure too. */
  plan(stages: readonly (Stage | undefined)[]): Plan {
    const plan = planStages(`The ${this.type} ${this.name}`, stages, "is as wanted");
    if (plan.kind !== "change") return plan;
    const apply: Apply = async (context) => {
      const report = (await plan.apply(context)) ?? {};
      if (report.result === false && !Object.keys(report.changes ?? {}).length) return report;
      const { status, stderr } = await runTool(context, ["firewall-cmd", "--reload"]);
      const comment = `${report.comment}\nfirewalld did not reload, so this is not in force: ${stderr.trim()}`;
      return status === 0 ? report : { ...report, result: false, comment };
    };
    return { ...plan, apply };
  }
}

const list = (doc: string, item = text()): Arg<string[]> => optional(listOf(item, doc), []);
const prune = optional(flag("Remove those that are not listed."), false);

export const present = defineState({
  summary: "Keep a zone's permanent settings, and reload firewalld when they change.",
  idempotent: true,
  args: {
    name: operand("The zone."),
    block_icmp: list("ICMP types to block."),
    prune_block_icmp: prune,
    default: optional(flag("Make it the default zone."), false),
    masquerade: optional(flag("Whether it masquerades. Left out, it does not."), false),
    ports: list("Ports to open, such as 22/tcp."),
    prune_ports: prune,
    port_fwd: list("Ports to forward, as 80:8080:tcp or 80:8080:tcp:10.0.0.2.", forward()),
    prune_port_fwd: prune,
    services: list("Services to allow."),
    prune_services: prune,
    interfaces: list("Interfaces that belong to it."),
    prune_interfaces: prune,
    sources: list("Source addresses that belong to it."),
    prune_sources: prune,
    rich_rules: list("Rich rules.", richRule()),
    prune_rich_rules: prune,
  },
  async plan(args, context) {
    const zone = await Subject.read(context, "zone", args.name);
    if (!(zone instanceof Subject)) return zone;
    const stages = [zone.making(), zone.masquerading(args.masquerade)];
    for (const key of Object.keys(ZONE_SETTINGS) as (keyof typeof ZONE_SETTINGS)[]) {
      stages.push(await zone.filling(ZONE_SETTINGS[key], args[key], args[`prune_${key}`]));
    }
    const old = args.default ? await firewallCmd(context, "--get-default-zone") : args.name;
    if (old !== args.name) {
      // This takes effect at once, so the zone's own settings must be in force before.
      const commands = [["--reload"], [`--set-default-zone=${args.name}`]];
      stages.push(zone.stage("made the default", commands, { default: { old, new: args.name } }));
    }
    return zone.plan(stages);
  },
});

export const service = defineState({
  summary: "Keep a service with these ports and protocols, and no others.",
  idempotent: true,
  args: { name: operand("The service."), ports: list("Such as 4506/tcp."), protocols: list("Such as igmp.") },
  async plan({ name, ports, protocols }, context) {
    const service = await Subject.read(context, "service", name);
    if (!(service instanceof Subject)) return service;
    const stages = [
      await service.filling(ZONE_SETTINGS.ports, ports, true),
      await service.filling({ key: "protocols", label: "protocols", word: "protocol" }, protocols, true),
    ];
    return service.plan([service.making(), ...stages]);
  },
});
