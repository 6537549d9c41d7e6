import { listOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import type { Data } from "../../../shared/values/value.ts";
import { type HostsFile, namesIn, openHosts } from "./hosts-file.ts";

const ip = text("The address.");
const alias = text("The name, or several between blanks.");

async function editing(context: Context, edit: (hosts: HostsFile) => unknown): Promise<true> {
  const hosts = await openHosts(context);
  edit(hosts);
  hosts.save();
  return true;
}

export const list_hosts = defineFunction({
  summary: "Each address of the hosts file with its `aliases` and `comment`, and each line of comment.",
  effect: "reads",
  args: {},
  async run(_, context) {
    const hosts = await openHosts(context);
    const listed = new Map<string, Data>();
    let comments = 0;
    for (const { ip, line } of hosts.rows) {
      if (!ip && line.trim()) listed.set(`comment-${comments++}`, [line.trim()]);
      else if (ip && !listed.has(ip)) listed.set(ip, { aliases: hosts.namesOf(ip), comment: hosts.commentOf(ip) });
    }
    return listed;
  },
});

export const get_ip = defineFunction({
  summary: "The first address of a name, or empty text.",
  effect: "reads",
  args: { host: text("The name.") },
  run: async ({ host }, context) => (await openHosts(context)).addressesOf(host)[0] ?? "",
});

export const get_alias = defineFunction({
  summary: "The names of an address.",
  effect: "reads",
  args: { ip },
  run: async (args, context) => (await openHosts(context)).namesOf(args.ip),
});

export const has_pair = defineFunction({
  summary: "Whether an address has a name, or all of some names.",
  effect: "reads",
  args: { ip, alias: listOf(text(), "The names.") },
  async run(args, context) {
    const names = (await openHosts(context)).namesOf(args.ip);
    return names.length > 0 && args.alias.every((name) => names.includes(name));
  },
});

export const set_host = defineFunction({
  summary: "Give an address these names and no others. With none, it is removed.",
  effect: "idempotent",
  args: { ip, alias, comment: optional(text("A comment for its line.")) },
  run: (args, context) => editing(context, (hosts) => hosts.setNames(args.ip, namesIn(args.alias), args.comment)),
});

export const add_host = defineFunction({
  summary: "Give an address one more name.",
  effect: "idempotent",
  args: { ip, alias },
  run: (args, context) => editing(context, (hosts) => hosts.add(args.ip, namesIn(args.alias))),
});

export const rm_host = defineFunction({
  summary: "Take a name from an address.",
  effect: "idempotent",
  args: { ip, alias },
  run: (args, context) => editing(context, (hosts) => hosts.remove(args.ip, namesIn(args.alias))),
});

export const set_comment = defineFunction({
  summary: "Set the comment on an address's line. Gives False if it has no line.",
  effect: "idempotent",
  args: { ip, comment: text("The comment.") },
  run: async (args, context) =>
    (await openHosts(context)).namesOf(args.ip).length > 0 &&
    editing(context, (hosts) => hosts.setComment(args.ip, args.comment)),
});
