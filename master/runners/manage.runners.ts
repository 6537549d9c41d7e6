import { version } from "../../package.json";
import { type Bound, flag, number, optional, words } from "../../shared/functions/args.ts";
import { answered } from "../../shared/steps/causes.ts";
import { str } from "../../shared/values/repr.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { KnownMinion } from "../keys/keys.ts";
import { defineRunner, type Master, type RunnerContext } from "../services.ts";
import { ask, bareCall, TGT, TGT_TYPE, TIMEOUT, targetOf } from "./common.ts";

const PING_ARGS = {
  tgt: optional(TGT, "*"),
  tgt_type: TGT_TYPE,
  timeout: TIMEOUT,
  gather_job_timeout: optional(number("Seconds that are added to `timeout`, if that is given."), 0),
};

async function ping(args: Bound<typeof PING_ARGS>, context: RunnerContext): Promise<{ up: string[]; down: string[] }> {
  const seconds = args.timeout ? args.timeout + args.gather_job_timeout : undefined;
  const replies = await ask(context, targetOf(args), bareCall("test.ping"), seconds);
  const having = (answer: boolean): string[] =>
    replies.filter((one) => answered(one) === answer).map(({ minion }) => minion);
  return { up: having(true), down: having(false) };
}

export const status = defineRunner({
  summary: "Ping minions, and list those that are up and those that are down.",
  effect: "reads",
  args: {
    output: optional(flag("Keeps Salt's order of arguments. As in Salt, the answer is the same."), true),
    ...PING_ARGS,
  },
  run: (args, context) => ping(args, context),
});

export const up = defineRunner({
  summary: "List the minions that answer a ping.",
  effect: "reads",
  args: PING_ARGS,
  run: async (args, context) => (await ping(args, context)).up,
});

export const down = defineRunner({
  summary: "List the minions that do not answer a ping.",
  effect: "idempotent",
  args: { removekeys: optional(flag("Also delete their keys."), false), ...PING_ARGS },
  async run(args, context) {
    const { down } = await ping(args, context);
    if (args.removekeys) await context.keys.delete((await context.keys.list()).filter(({ id }) => down.includes(id)));
    return down;
  },
});

const PRESENCE_ARGS = {
  subset: optional(words("Only these ids.")),
  show_ip: optional(flag("Give each connected minion with its address."), false),
};

async function having(master: Master, connected: boolean, subset?: readonly string[]): Promise<KnownMinion[]> {
  return (await master.minions.list()).filter(
    (one) => one.connected === connected && (subset?.includes(one.id) ?? true),
  );
}

export const present = defineRunner({
  summary: "List the minions that are connected. Nothing is sent to them.",
  effect: "reads",
  args: PRESENCE_ARGS,
  async run({ subset, show_ip }, context) {
    const found = await having(context, true, subset);
    return show_ip ? new Map(found.map(({ id, address }) => [id, address])) : found.map(({ id }) => id);
  },
});

export const not_present = defineRunner({
  summary: "List the accepted minions that are not connected.",
  effect: "reads",
  args: PRESENCE_ARGS,
  run: async ({ subset }, context) => (await having(context, false, subset)).map(({ id }) => id),
});

export {
  not_present as list_not_state,
  not_present as not_joined,
  not_present as not_allowed,
  not_present as not_alived,
  not_present as not_reaped,
  present as list_state,
  present as joined,
  present as allowed,
  present as alived,
  present as reaped,
};

function standing(theirs: string | false): string {
  if (theirs === false) return "Minion offline";
  const order = theirs.localeCompare(version, "en", { numeric: true });
  return order < 0 ? "Minion requires update" : order > 0 ? "Minion newer than master" : "Up to date";
}

export const versions = defineRunner({
  summary: "Compare each minion's version of Saltern with the master's.",
  effect: "reads",
  args: {},
  async run(_, { minions }) {
    const groups = new Map<string, Dict>();
    for (const { id, connected, grains } of await minions.list()) {
      const theirs = connected && str(grains?.get("saltern_version") ?? "0");
      groups.set(standing(theirs), (groups.get(standing(theirs)) ?? new Map()).set(id, theirs));
    }
    return { ...Object.fromEntries(groups), Master: version };
  },
});
