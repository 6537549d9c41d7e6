import { messageOf, UserError } from "../../../shared/errors.ts";
import { flag, integer, keywords, optional, text } from "../../../shared/functions/args.ts";
import { defineFunction, type WithStatus, withStatus } from "../../../shared/functions/function.ts";
import { operand, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { readLines } from "../file/lines.ts";
import { absolutePath, existing } from "../file/paths.ts";
import { chain, Firewall, family, table } from "./firewall.ts";
import { buildRule, type ParsedRule, parseRule } from "./rule.ts";

const rule = text("The rule, as it follows the chain on a command line.");
const position = integer("The rule's number, from 1.");
const conf_file = optional(absolutePath("The file. By default, the one that this system loads at boot."));

/** `good`, or what iptables said. */
const outcome = <T>(work: Promise<unknown>, good: T): Promise<T | WithStatus> =>
  work.then(
    () => good,
    (error) => withStatus(messageOf(error), 1),
  );

export const version = defineFunction({
  summary: "The version of iptables.",
  effect: "reads",
  args: { family },
  run: async (args, context) =>
    wordsOf(await toolOutput(context, [new Firewall(context, args).program, "--version"]))[1],
});

export const build_rule = defineFunction({
  summary: "The text of a rule, from arguments as `iptables.append` takes them in a state.",
  effect: "reads",
  args: {
    table,
    chain: optional(chain),
    command: optional(text("With `full`: such as A, I or delete.")),
    position: optional(text("With `full`: the rule's number."), ""),
    full: optional(flag("Give the whole command line."), false),
    family,
    options: keywords("The rule's options."),
  },
  run({ chain, command, position, full, options, ...where }, context) {
    if (!full) return buildRule(options);
    if (!chain || !command) throw new UserError("With 'full', give 'chain' and 'command' too.");
    const verb = command.length === 1 ? `-${command}` : `--${command}`;
    return new Firewall(context, where).command(verb, chain, position, buildRule(options)).join(" ");
  },
});

type Chain = {
  policy: string;
  "packet count": string;
  "byte count": string;
  rules: ParsedRule[];
  rules_comment: Map<string, ParsedRule>;
};

function parseDump(lines: readonly string[]): Map<string, Map<string, Chain>> {
  const tables = new Map<string, Map<string, Chain>>();
  let chains = new Map<string, Chain>();
  for (const line of lines) {
    const [, name, policy = "", packets = "0", bytes = "0"] = /^:(\S+) (\S+)(?: \[(\d+):(\d+)\])?/.exec(line) ?? [];
    const [, owner = "", text = ""] = /^(?:\[[\d:]+\] )?-A (\S+)(.*)/.exec(line) ?? [];
    if (line.startsWith("*")) {
      chains = new Map();
      tables.set(line.slice(1).trim(), chains);
    } else if (name) {
      chains.set(name, { policy, "packet count": packets, "byte count": bytes, rules: [], rules_comment: new Map() });
    } else if (owner) {
      const parsed = parseRule(text);
      chains.get(owner)?.rules.push(parsed);
      for (const comment of parsed.get("comment") ?? []) chains.get(owner)?.rules_comment.set(comment, parsed);
    }
  }
  return tables;
}

function savedRules(file: string): Map<string, Map<string, Chain>> {
  existing(file);
  return parseDump(readLines(file));
}

export const get_rules = defineFunction({
  summary: "The rules in force, by table and chain.",
  effect: "reads",
  args: { family },
  run: async (args, context) => parseDump(await new Firewall(context, args).dump()),
});

export const get_saved_rules = defineFunction({
  summary: "The saved rules, by table and chain.",
  effect: "reads",
  args: { conf_file, family },
  run: (args, context) => savedRules(args.conf_file ?? new Firewall(context, args).bootFile()),
});

export const get_policy = defineFunction({
  summary: "A chain's policy, or None if there is no such chain.",
  effect: "reads",
  args: { table, chain, family },
  run: async (args, context) => (await new Firewall(context, args).chains()).get(args.chain)?.policy,
});

export const get_saved_policy = defineFunction({
  summary: "A chain's saved policy, or None.",
  effect: "reads",
  args: { table, chain, conf_file, family },
  run: (args, context) =>
    savedRules(args.conf_file ?? new Firewall(context, args).bootFile())
      .get(args.table)
      ?.get(args.chain)?.policy,
});

export const set_policy = defineFunction({
  summary: "Set a chain's policy. Gives an empty text, or what went wrong.",
  effect: "idempotent",
  args: { table, chain, policy: operand("ACCEPT or DROP."), family },
  run: (args, context) => outcome(new Firewall(context, args).run("-P", args.chain, args.policy), ""),
});

export const save = defineFunction({
  summary: "Write the rules in force to a file.",
  effect: "idempotent",
  args: { filename: conf_file, family },
  async run(args, context) {
    const firewall = new Firewall(context, args);
    const file = args.filename ?? firewall.bootFile();
    await firewall.save(file);
    return `The rules were saved in ${file}`;
  },
});

export const check = defineFunction({
  summary: "Whether a chain has a rule.",
  effect: "reads",
  args: { table, chain, rule, family },
  run: (args, context) => new Firewall(context, args).has(args.chain, args.rule),
});

export const check_chain = defineFunction({
  summary: "Whether a table has a chain.",
  effect: "reads",
  args: { table, chain, family },
  run: async (args, context) => (await new Firewall(context, args).chains()).has(args.chain),
});

export const new_chain = defineFunction({
  summary: "Make a chain. Gives True, or what went wrong.",
  args: { table, chain, family },
  run: (args, context) => outcome(new Firewall(context, args).run("-N", args.chain), true),
});

export const delete_chain = defineFunction({
  summary: "Delete an empty chain. Gives True, or what went wrong.",
  args: { table, chain, family },
  run: (args, context) => outcome(new Firewall(context, args).run("-X", args.chain), true),
});

export const append = defineFunction({
  summary: "Add a rule at a chain's end. False if the chain has it already.",
  effect: "idempotent",
  args: { table, chain, rule, family },
  async run({ chain, rule, ...where }, context) {
    const firewall = new Firewall(context, where);
    if (await firewall.has(chain, rule)) return false;
    await firewall.run("-A", chain, ...shellSplit(rule));
    return true;
  },
});

export const insert = defineFunction({
  summary: "Add a rule at a position. Gives an empty text, False if the chain has it already, or what went wrong.",
  effect: "idempotent",
  args: { table, chain, position, rule, family },
  async run({ chain, position, rule, ...where }, context) {
    const firewall = new Firewall(context, where);
    return !(await firewall.has(chain, rule)) && outcome(firewall.insert(chain, position, rule), "");
  },
});

const remove = defineFunction({
  summary: "Delete a rule. Gives an empty text, or what went wrong.",
  args: { table, chain, position: optional(position), rule: optional(rule), family },
  run({ chain, position, rule, ...where }, context) {
    if (!position === !rule) throw new UserError("Give either 'position' or 'rule'.");
    return outcome(new Firewall(context, where).run("-D", chain, ...shellSplit(rule || String(position))), "");
  },
});

export { remove as delete };

export const flush = defineFunction({
  summary: "Delete all rules of a chain or a table. Gives an empty text, or what went wrong.",
  effect: "idempotent",
  args: { table, chain: optional(text("The chain. By default, all."), ""), family },
  run: (args, context) => outcome(new Firewall(context, args).run("-F", ...wordsOf(args.chain)), ""),
});
