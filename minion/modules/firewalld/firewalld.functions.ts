import { type Arg, flag, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { linesOf, wordsOf } from "../../../shared/functions/tool.ts";
import type { Data } from "../../../shared/values/value.ts";
import { describeForward, firewallCmd, parseListings, spellForward } from "./client.ts";

const zone = optional(text("The zone. By default, the default zone."));
const permanent = optional(flag("In the permanent configuration, not the one in force."), true);
const force_masquerade = optional(flag("Turn masquerading on too."), false);

interface Where {
  readonly zone?: string;
  readonly permanent?: boolean;
}

const inZone = (context: Context, { zone, permanent }: Where, ...words: string[]): Promise<string> =>
  firewallCmd(context, ...(zone ? [`--zone=${zone}`] : []), ...words, ...(permanent ? ["--permanent"] : []));

const plain = (summary: string, option: string, effect: FunctionDefinition["effect"]): FunctionDefinition =>
  defineFunction({ summary, effect, args: {}, run: (_, context) => firewallCmd(context, option) });

export const version = plain("The version of firewalld.", "--version", "reads");
export const default_zone = plain("The default zone.", "--get-default-zone", "reads");
export const reload_rules = plain("Put the permanent configuration in force.", "--reload", "idempotent");
export const make_permanent = plain(
  "Make the configuration in force permanent.",
  "--runtime-to-permanent",
  "idempotent",
);

export const set_default_zone = defineFunction({
  summary: "Set the default zone.",
  effect: "idempotent",
  args: { zone: text("The zone.") },
  run: ({ zone }, context) => firewallCmd(context, `--set-default-zone=${zone}`),
});

const listing =
  (args: { zone?: Arg<string | undefined> }) =>
  (summary: string, option: string, parse: (output: string) => Data = wordsOf): FunctionDefinition =>
    defineFunction({
      summary,
      effect: "reads",
      args: { ...args, permanent },
      run: async (where, context) => parse(await inZone(context, where as Where, option)),
    });

const [ofAll, ofZone] = [listing({}), listing({ zone })];

export const get_zones = ofAll("The names of the zones.", "--get-zones");
export const get_services = ofAll("The names of the services that firewalld knows.", "--get-services");
export const get_icmp_types = ofAll("The ICMP types that firewalld knows.", "--get-icmptypes");
export const list_zones = ofAll("Every zone's settings.", "--list-all-zones", parseListings);
export const list_all = ofZone("A zone's settings.", "--list-all", parseListings);
export const list_services = ofZone("A zone's services.", "--list-services");
export const list_ports = ofZone("A zone's open ports.", "--list-ports");
export const list_icmp_block = ofZone("The ICMP types that a zone blocks.", "--list-icmp-blocks");
export const get_interfaces = ofZone("A zone's interfaces.", "--list-interfaces");
export const get_sources = ofZone("A zone's source addresses.", "--list-sources");
export const get_rich_rules = ofZone("A zone's rich rules.", "--list-rich-rules", linesOf);
export const get_masquerade = ofZone("Whether a zone masquerades.", "--list-all", (all) =>
  /^ +masquerade: yes/m.test(all),
);
export const list_port_fwd = ofZone("A zone's forwarded ports.", "--list-forward-ports", (all) =>
  linesOf(all).map(describeForward),
);

/** `item` is the name of the argument that says what is added or removed. */
const editing = (summary: string, option: string, item: string): FunctionDefinition => {
  const what = { [item]: text(`The ${item}.`) };
  const args = item === "service" ? { ...what, zone, permanent } : { zone, ...what, permanent };
  return defineFunction({
    summary,
    effect: "idempotent",
    args: option === "--add-port" ? { ...args, force_masquerade } : args,
    run(bound: Where & Record<string, unknown>, context) {
      const masquerade = bound.force_masquerade ? ["--add-masquerade"] : [];
      return inZone(context, bound, `${option}=${bound[item]}`, ...masquerade);
    },
  });
};

export const add_service = editing("Allow a service in a zone.", "--add-service", "service");
export const remove_service = editing("Stop allowing a service in a zone.", "--remove-service", "service");
export const add_port = editing("Open a port, such as 443/tcp, in a zone.", "--add-port", "port");
export const remove_port = editing("Close a port in a zone.", "--remove-port", "port");
export const block_icmp = editing("Block an ICMP type in a zone.", "--add-icmp-block", "icmp");
export const allow_icmp = editing("Stop blocking an ICMP type in a zone.", "--remove-icmp-block", "icmp");
export const add_interface = editing("Put an interface in a zone.", "--add-interface", "interface");
export const change_interface = editing("Move an interface to a zone.", "--change-interface", "interface");
export const remove_interface = editing("Take an interface out of a zone.", "--remove-interface", "interface");
export const add_source = editing("Put a source address in a zone.", "--add-source", "source");
export const remove_source = editing("Take a source address out of a zone.", "--remove-source", "source");
export const add_rich_rule = editing("Add a rich rule to a zone.", "--add-rich-rule", "rule");
export const remove_rich_rule = editing("Remove a rich rule from a zone.", "--remove-rich-rule", "rule");

const masquerading = (summary: string, option: string): FunctionDefinition =>
  defineFunction({
    summary,
    effect: "idempotent",
    args: { zone, permanent },
    run: (where, context) => inZone(context, where, option),
  });

export const add_masquerade = masquerading("Make a zone masquerade.", "--add-masquerade");
export const remove_masquerade = masquerading("Make a zone stop masquerading.", "--remove-masquerade");

const forwardArguments = {
  zone,
  src: text("The port that packets come to."),
  dest: text("The port that they go to."),
  proto: optional(text("The protocol."), "tcp"),
  dstaddr: optional(text("The address that they go to."), ""),
  permanent,
};

export const add_port_fwd = defineFunction({
  summary: "Forward a port in a zone.",
  effect: "idempotent",
  args: { ...forwardArguments, force_masquerade },
  run({ src, dest, proto, dstaddr, force_masquerade, ...where }, context) {
    const masquerade = force_masquerade ? ["--add-masquerade"] : [];
    return inZone(context, where, `--add-forward-port=${spellForward(src, dest, proto, dstaddr)}`, ...masquerade);
  },
});

export const remove_port_fwd = defineFunction({
  summary: "Stop forwarding a port in a zone.",
  effect: "idempotent",
  args: forwardArguments,
  run: ({ src, dest, proto, dstaddr, ...where }, context) =>
    inZone(context, where, `--remove-forward-port=${spellForward(src, dest, proto, dstaddr)}`),
});

const defining = (summary: string, option: string, item: string): FunctionDefinition =>
  defineFunction({
    summary,
    args: { [item]: text("Its name."), restart: optional(flag("Reload firewalld afterwards."), true) },
    async run(args, context) {
      const said = await firewallCmd(context, "--permanent", `${option}=${args[item]}`);
      return args.restart ? firewallCmd(context, "--reload") : said;
    },
  });

export const new_zone = defining("Make a zone.", "--new-zone", "zone");
export const delete_zone = defining("Delete a zone.", "--delete-zone", "zone");
export const new_service = defining("Make a service.", "--new-service", "name");
export const delete_service = defining("Delete a service.", "--delete-service", "name");
