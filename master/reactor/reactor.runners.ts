import { flag, listOf, optional, text } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { defineRunner } from "../services.ts";
import { reactorOf } from "./reactor.ts";

const UNTIL_RESTART = "It holds until the master restarts. To keep it, edit the option `reactor`.";

const event = text("The glob for the tags.");
const saltenv = optional(text("Has no part to play: a file names its environment with `?saltenv=`."));
const test = optional(flag("Only say what would happen."), false);

export const list = defineRunner({
  summary: "The reactor's rules: each glob for tags, with its files.",
  effect: "reads",
  args: { saltenv, test },
  run: async (_, master) => (await reactorOf(master).rules()).map(({ tag, sources }) => new Map([[tag, sources]])),
});

export const add = defineRunner({
  summary: "Add a rule to the reactor.",
  notes: UNTIL_RESTART,
  args: { event, reactors: listOf(text(), "The files."), saltenv, test },
  async run({ event: tag, reactors: sources, test: isDry }, master) {
    const reactor = reactorOf(master);
    const rules = await reactor.rules();
    if (rules.some((rule) => rule.tag === tag)) {
      return withStatus({ status: false, comment: `There is a rule for '${tag}' already. Delete it first.` }, 1);
    }
    if (!isDry) await reactor.setRules([...rules, { tag, sources }]);
    return { status: true, comment: `The rule ${isDry ? "would be" : "was"} added.` };
  },
});

const remove = defineRunner({
  summary: "Delete a rule of the reactor.",
  notes: UNTIL_RESTART,
  args: { event, saltenv, test },
  async run({ event: tag, test: isDry }, master) {
    const reactor = reactorOf(master);
    const rules = await reactor.rules();
    const kept = rules.filter((rule) => rule.tag !== tag);
    if (kept.length === rules.length)
      return withStatus({ status: false, comment: `There is no rule for '${tag}'.` }, 1);
    if (!isDry) await reactor.setRules(kept);
    return { status: true, comment: `The rule ${isDry ? "would be" : "was"} deleted.` };
  },
});

export { remove as delete };

export const is_leader = defineRunner({
  summary: "Whether this master reacts to events.",
  effect: "reads",
  args: {},
  run: (_, master) => (master.cluster?.isLeader ?? true) && reactorOf(master).intake.isLeader,
});

export const set_leader = defineRunner({
  summary: "Make this master react to events, or let them pass.",
  notes: "It holds until the master restarts. In a cluster it applies to the leader, whichever master is told.",
  effect: "idempotent",
  args: { value: optional(flag("False lets them pass."), true) },
  async run({ value }, master) {
    await reactorOf(master).setReacting(value);
    return value;
  },
});
