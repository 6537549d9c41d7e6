import {
  anyValue,
  dict,
  either,
  flag,
  keywords,
  listOf,
  optional,
  text,
  unsupported,
} from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction } from "../../../shared/functions/function.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Dict, toDict } from "../../../shared/values/value.ts";

const tag = text("The event's tag.");
const preload = unsupported("The master fills in an event's outer fields itself.");
const selection = (what: string) =>
  optional(either(flag(), listOf(text()), `Add ${what}: all, or a list of names.`), false);

const hasMaster = ({ upstream, fleet, config }: WritingContext): boolean =>
  upstream !== undefined || (fleet !== undefined && config.role === "master");

async function select(wanted: boolean | string[], all: () => Dict | Promise<Dict>): Promise<Dict | undefined> {
  if (wanted === false) return undefined;
  return new Map([...(await all())].filter(([name]) => wanted === true || wanted.includes(str(name))));
}

export const send = defineFunction({
  summary: "Fire an event on the master's bus or, with no master, on the minion's own.",
  args: {
    tag,
    data: optional(dict("The event's data.")),
    preload,
    with_env: selection("the environment variables"),
    with_grains: selection("the grains"),
    with_pillar: selection("the pillar"),
    with_env_opts: optional(flag("Add `saltenv` and `pillarenv`."), false),
    more: keywords("More data."),
  },
  async run(args, context) {
    const { written } = context.config;
    const added = toDict({
      environ: await select(args.with_env, () => toDict(process.env)),
      grains: await select(args.with_grains, () => context.grains),
      pillar: await select(args.with_pillar, () => context.pillar.current()),
      ...(args.with_env_opts && {
        saltenv: written.get("saltenv") ?? null,
        pillarenv: written.get("pillarenv") ?? null,
      }),
    });
    await context.fireEvent(
      args.tag,
      new Map([...added, ...args.more, ...(args.data ?? [])]),
      hasMaster(context) ? "master" : "local",
    );
    return true;
  },
});

export const fire_master = defineFunction({
  summary: "Fire an event on the master's bus. False if there is no master.",
  args: { data: anyValue("The event's data."), tag, preload },
  async run(args, context) {
    if (hasMaster(context)) await context.fireEvent(args.tag, args.data, "master");
    else context.log.warning(`The event ${args.tag} was not sent: there is no master.`);
    return hasMaster(context);
  },
});

export const fire = defineFunction({
  summary: "Fire an event on the minion's own bus.",
  notes: "Only the daemon itself listens to that bus.",
  args: { data: anyValue("The event's data."), tag },
  async run(args, context) {
    await context.fireEvent(args.tag, args.data, "local");
    return true;
  },
});
