import { messageOf, UserError } from "../../../shared/errors.ts";
import {
  type Bound,
  dict,
  either,
  flag,
  integer,
  keywords,
  listOf,
  oneOf,
  optional,
  text,
} from "../../../shared/functions/args.ts";
import { bind } from "../../../shared/functions/bind.ts";
import type { Context } from "../../../shared/functions/context.ts";
import {
  type Apply,
  change,
  defineState,
  type Plan,
  type StateDefinition,
  unchanged,
} from "../../../shared/functions/state.ts";
import { operand, withoutTool, wordsOf } from "../../../shared/functions/tool.ts";
import { GUARD_SETTINGS, GUARDS } from "../../../shared/state/keywords.ts";
import { shellSplit } from "../../../shared/values/shell-words.ts";
import { toDict } from "../../../shared/values/value.ts";
import { absolutePath } from "../file/paths.ts";
import { chain, Firewall, family, table } from "./firewall.ts";
import { buildRule } from "./rule.ts";

const name = text("A name for the result.");

const save = optional(
  either(
    flag(),
    absolutePath(),
    "Then save all rules: in this file, or with True where the system loads them at boot.",
  ),
  false,
);

interface Subject {
  readonly name: string;
  readonly table: string;
  readonly family: string;
  readonly save?: boolean | string;
}

/** What is to be done to a table. */
interface Work {
  /** Finishes both "would be ..." and "was ...". */
  readonly done: string;
  readonly warnings?: readonly string[];
  run(): Promise<unknown>;
}

const fileOf = (firewall: Firewall, { save }: Subject): string | undefined =>
  save === true ? firewall.bootFile() : save || undefined;

/** With no work to do, the rules are still saved if the file is behind. */
async function planWork(
  args: Subject,
  context: Context,
  what: string,
  find: (firewall: Firewall) => Promise<Work | undefined>,
): Promise<Plan> {
  const firewall = new Firewall(context, args);
  const missing = withoutTool(firewall.program);
  if (missing) return missing;
  const [work, file] = [await find(firewall), fileOf(firewall, args)];
  const subject = `${what} (${args.family}, table ${args.table})`;
  if (!work && (!file || (await firewall.isSaved(file)))) return unchanged(`${subject} is as wanted`);
  const story = [work?.done, file && `saved in ${file}`].filter(Boolean).join(", and ");
  const apply: Apply = async () => {
    await work?.run();
    const changes = work ? { locale: args.name } : {};
    try {
      if (file) await firewall.save(file);
      return { changes, comment: `${subject} was ${story}` };
    } catch (error) {
      return { result: false, changes, comment: `${subject} is in force, but was not saved: ${messageOf(error)}` };
    }
  };
  return { ...change({}, apply, `${subject} would be ${story}`), warnings: work?.warnings };
}

export const chain_present = defineState({
  summary: "Keep a chain in a table.",
  idempotent: true,
  args: { name: chain, table, family },
  plan: (args, context) =>
    planWork(args, context, `The chain ${args.name}`, async (firewall) =>
      (await firewall.chains()).has(args.name) ? undefined : { done: "made", run: () => firewall.run("-N", args.name) },
    ),
});

export const chain_absent = defineState({
  summary: "Keep a chain, and its rules, out of a table.",
  idempotent: true,
  args: { name: chain, table, family },
  plan: (args, context) =>
    planWork(args, context, `The chain ${args.name}`, async (firewall) => {
      const found = (await firewall.chains()).get(args.name);
      if (!found) return undefined;
      // It is emptied first, so what would keep it from going must be known before.
      if (found.policy !== "-") throw new UserError(`${args.name} is built in. To empty it, use iptables.flush.`);
      const run = async (): Promise<void> => {
        const user = (await firewall.run("-S"))
          .split("\n")
          .find((line) => ["-j", "-g"].some((verb) => `${line} `.includes(` ${verb} ${args.name} `)));
        if (user) throw new UserError(`The chain ${args.name} is in use. First delete the rule: ${user}`);
        await firewall.run("-F", args.name);
        await firewall.run("-X", args.name);
      };
      return { done: "deleted", run };
    }),
});

export const set_policy = defineState({
  summary: "Keep a built-in chain's policy.",
  idempotent: true,
  args: {
    name,
    table,
    family,
    chain,
    policy: oneOf(["ACCEPT", "DROP"], "What happens to packets that no rule decides on."),
    save,
  },
  plan: (args, context) =>
    planWork(args, context, `The policy of ${args.chain}`, async (firewall) =>
      (await firewall.chains()).get(args.chain)?.policy === args.policy
        ? undefined
        : { done: `set to ${args.policy}`, run: () => firewall.run("-P", args.chain, args.policy) },
    ),
});

export const flush = defineState({
  summary: "Keep a chain, or a whole table, free of rules.",
  idempotent: true,
  args: { name, table, family, chain: optional(text("The chain. By default, all."), ""), save },
  plan: (args, context) =>
    planWork(args, context, args.chain ? `The chain ${args.chain}` : "Every chain", async (firewall) => {
      const isFilled = [...(await firewall.chains())].some(
        ([name, { rules }]) => rules && name === (args.chain || name),
      );
      return isFilled ? { done: "emptied", run: () => firewall.run("-F", ...wordsOf(args.chain)) } : undefined;
    }),
});

const ruleArguments = {
  name,
  table,
  family,
  chain: optional(operand("The chain.")),
  position: optional(integer("The rule's number, from 1. `insert` also counts from the end, with -1.")),
  save,
  options: keywords(
    "The rule, as iptables' options without their dashes: `jump`, `protocol`, `source`, `dport`, `match`, `comment` ... " +
      "`if` and `of` are the interfaces, `connstate` the state, and `name_` is `--name`. A value that starts with `!` " +
      "or `not ` is negated.",
  ),
};

type Rule = Bound<typeof ruleArguments> & { readonly chain: string; readonly text: string };
type Finder = (firewall: Firewall, rule: Rule) => Promise<Work | undefined>;

/** A rule that iptables cannot check may name a user or a host that an earlier state provides. */
async function adding(firewall: Firewall, { chain, text }: Rule, work: Work): Promise<Work | undefined> {
  try {
    return (await firewall.has(chain, text)) ? undefined : work;
  } catch (error) {
    const run = (): Promise<never> => Promise.reject(error);
    return { done: `${work.done}, if iptables takes it by then (now: ${messageOf(error)})`, run };
  }
}

const appending: Finder = (firewall, rule) =>
  adding(firewall, rule, {
    done: "appended",
    warnings: rule.position ? ["iptables.append adds at the end. For a 'position', use iptables.insert."] : [],
    run: () => firewall.run("-A", rule.chain, ...shellSplit(rule.text)),
  });

const inserting: Finder = async (firewall, rule) => {
  const { chain, position, text } = rule;
  if (!position) throw new UserError("iptables.insert needs a 'position': 1 is the top of the chain.");
  return adding(firewall, rule, { done: `inserted at ${position}`, run: () => firewall.insert(chain, position, text) });
};

const deleting: Finder = async (firewall, { chain, position, text }) => {
  if (!text && position) {
    const size = (await firewall.chains()).get(chain)?.rules ?? 0;
    return position > size ? undefined : { done: "deleted", run: () => firewall.run("-D", chain, String(position)) };
  }
  const run = async (): Promise<void> => {
    do await firewall.run("-D", chain, ...shellSplit(text));
    while (await firewall.has(chain, text));
  };
  return (await firewall.has(chain, text)) ? { done: "deleted", run } : undefined;
};

async function planRule(args: Bound<typeof ruleArguments>, context: Context, find: Finder): Promise<Plan> {
  const { chain, position } = args;
  if (!chain) throw new UserError("'chain' is required.");
  const text = buildRule(args.options);
  if (!text && !(position && find === deleting)) throw new UserError("The rule is empty. Give at least its 'jump'.");
  const what = `The rule ${text ? `'${text}'` : position} of ${chain}`;
  return planWork(args, context, what, (firewall) => find(firewall, { ...args, chain, text }));
}

/** Each is planned again at its turn, as those before it change the table. */
async function planRules(rules: readonly Bound<typeof ruleArguments>[], context: Context, find: Finder): Promise<Plan> {
  const plans: Plan[] = [];
  for (const rule of rules) plans.push(await planRule(rule, context, find));
  const predicted = plans.map(({ comment }) => comment).join("\n");
  if (plans.every(({ kind }) => kind === "unchanged")) return unchanged(predicted);
  const apply: Apply = async (writing) => {
    const [changed, comments]: [string[], unknown[]] = [[], []];
    let result = true;
    for (const rule of rules) {
      const report = await planRule(rule, writing, find)
        .then(async (plan) => ("apply" in plan && (await plan.apply(writing))) || plan)
        .catch((error) => ({ result: false, changes: {}, comment: messageOf(error) }));
      if (Object.keys(report.changes ?? {}).length) changed.push(rule.name);
      comments.push(report.comment);
      result = report.result !== false;
      // A later rule may be safe only after this one, as a DROP is after an ACCEPT.
      if (!result) break;
    }
    return { result, changes: changed.length ? { locale: changed } : {}, comment: comments.join("\n") };
  };
  return change({}, apply, predicted);
}

const ruleState = (summary: string, find: Finder, notes?: string): StateDefinition =>
  defineState({
    summary,
    notes,
    args: { rules: optional(listOf(dict(), "Several rules, each a mapping of these arguments.")), ...ruleArguments },
    plan({ rules, ...args }, context) {
      const { written, function: title } = context.state;
      if (GUARDS.some((guard) => written.has(guard))) {
        for (const setting of GUARD_SETTINGS) if (setting !== "timeout") args.options.delete(setting);
      }
      if (!rules) return planRule(args, context, find);
      const { options, ...shared } = args;
      const all = rules.map((rule) =>
        bind(title, { args: ruleArguments }, [], new Map([...toDict(shared), ...options, ...rule])),
      );
      return planRules(all, context, find);
    },
  });

export const append = ruleState("Keep a rule in a chain. A missing one is added at the end.", appending);
export const insert = ruleState("Keep a rule in a chain. A missing one is added at `position`.", inserting);

const remove = ruleState(
  "Keep a rule out of a chain.",
  deleting,
  "A rule that is described is deleted wherever it is. With `position` alone, each run deletes the rule that is there.",
);

export { remove as delete };
