import { UserError } from "../../shared/errors.ts";
import type { Bound } from "../../shared/functions/args.ts";
import { REPLACEMENT, SELECT } from "../../shared/functions/nodes.ts";
import { answered } from "../../shared/steps/causes.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import { lookup } from "../../shared/values/path.ts";
import { str } from "../../shared/values/repr.ts";
import { asList } from "../../shared/values/value.ts";
import type { KnownMinion } from "../keys/keys.ts";
import { defineRunner, type RunnerContext } from "../services.ts";
import { ask, bareCall, minionsOf } from "./common.ts";

type Choosing = Omit<Bound<typeof SELECT.args>, "count">;

const MOST_REASONS = 20;

const matching = async (master: RunnerContext, expression: string): Promise<Set<string>> =>
  new Set(await master.minions.resolve({ expression, type: "compound" }));

/** Why each of these nodes cannot be counted on now. Those that can are left out. */
async function troublesOf(
  master: RunnerContext,
  nodes: readonly KnownMinion[],
  busy?: string,
): Promise<Map<string, string>> {
  const marked = busy ? await matching(master, busy) : new Set();
  const atWork = (await master.jobs.active())
    .filter(({ call }) => /^state\.(?!show_)/.test(call.function))
    .flatMap(({ running }) => running);
  const troubles = new Map<string, string>();
  for (const { id, connected, grains = new Map() } of nodes) {
    const flag = [...grains].find(([name, value]) => str(name).endsWith("_in_progress") && /^true$/i.test(str(value)));
    if (!connected) troubles.set(id, "is not connected");
    else if (flag) troubles.set(id, `is busy (${str(flag[0])})`);
    else if (marked.has(id)) troubles.set(id, "is busy");
    else if (atWork.includes(id)) troubles.set(id, "is busy with a state run");
  }
  const rest = nodes.map(({ id }) => id).filter((id) => !troubles.has(id));
  for (const reply of await ask(master, { expression: rest, type: "list" }, bareCall("test.ping"))) {
    if (!answered(reply)) troubles.set(reply.minion, "does not answer");
  }
  return troubles;
}

/** The fit nodes of a target, the best first, and why each other one is not. `objection` adds a reason of its own. */
async function rank(
  master: RunnerContext,
  args: Choosing,
  objection: (node: KnownMinion) => string | undefined = () => undefined,
): Promise<{ fit: KnownMinion[]; why: string }> {
  const nodes = await minionsOf(master, args);
  const refused = new Map<string, string>();
  for (const node of nodes) {
    const reason = args.exclude.includes(node.id) ? "is excluded" : objection(node);
    if (reason) refused.set(node.id, reason);
  }
  for (const [id, trouble] of await troublesOf(
    master,
    nodes.filter(({ id }) => !refused.has(id)),
    args.busy,
  ))
    refused.set(id, trouble);
  const preferred = await Promise.all(args.prefer.map((expression) => matching(master, expression)));
  const place = ({ id }: KnownMinion): number => [...preferred, new Set([id])].findIndex((set) => set.has(id));
  const reasons = [...refused].slice(0, MOST_REASONS).map(([id, reason]) => `${id} ${reason}`);
  if (refused.size > MOST_REASONS) reasons.push(`and ${refused.size - MOST_REASONS} more`);
  const why = nodes.length ? reasons.join("; ") || "no other node matches" : `no node matches '${str(args.tgt)}'`;
  return { fit: nodes.filter(({ id }) => !refused.has(id)).sort((a, b) => place(a) - place(b)), why };
}

export const select = defineRunner({
  ...SELECT,
  async run({ count, ...args }, master) {
    const { fit, why } = await rank(master, args);
    if (count !== undefined && fit.length < count)
      throw new UserError(`${count} nodes are wanted, and ${fit.length} are fit: ${why}.`);
    return fit.slice(0, count).map(({ id }) => id);
  },
});

export const replacement = defineRunner({
  ...REPLACEMENT,
  async run(args, master) {
    const all = await master.minions.list();
    const rolesOf = ({ grains }: KnownMinion): string[] => asList(lookup(grains ?? null, args.grain)).map(str);
    const leaving = all.find(({ id }) => id === args.node);
    if (!leaving)
      throw new UserError(
        `There is no node '${args.node}'.${didYouMean(
          args.node,
          all.map(({ id }) => id),
        )}`,
      );
    if (!leaving.grains) throw new UserError(`The master has no grains of ${args.node}, so its roles are not known.`);

    const roles = rolesOf(leaving);
    const peers = all.filter((node) => node !== leaving && rolesOf(node).some((role) => roles.includes(role)));
    const troubles = await troublesOf(master, peers, args.busy);
    const left = (role: string): number =>
      peers.filter((node) => !troubles.has(node.id) && rolesOf(node).includes(role)).length;
    const lack = (role: string): number => (args.minimum.get(role) ?? 1) - left(role);
    const short = roles.filter((role) => lack(role) > 0);
    const counts = short.map(
      (role) => `'${role}' would have ${left(role)} of the ${left(role) + lack(role)} nodes that it needs`,
    );
    const refuse = (why: string): never => {
      throw new UserError(`${args.node} cannot be removed: ${[...counts, why].join("; ")}.`);
    };
    if (short.some((role) => lack(role) > 1)) {
      refuse(["one replacement is not enough", ...[...troubles].map((pair) => pair.join(" "))].join("; "));
    }
    if (!short.length && !args.replacement) return { replacement: null, roles: [] };

    const named = args.replacement ? { tgt: [args.replacement], tgt_type: "list" } : {};
    const { fit, why } = await rank(master, { ...args, ...named }, (node) => {
      const held = short.find((role) => rolesOf(node).includes(role));
      if (node === leaving) return "is the one that goes";
      if (held) return `is '${held}' already`;
      return rolesOf(node).length || args.unassigned || args.replacement
        ? undefined
        : "has no role (unassigned=True allows that)";
    });
    const chosen = fit[0] ?? refuse(`no node can replace it: ${why}`);
    return {
      replacement: chosen.id,
      roles: args.replacement ? roles.filter((role) => !rolesOf(chosen).includes(role)) : short,
    };
  },
});
