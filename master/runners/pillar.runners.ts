import { keywords, optional, text } from "../../shared/functions/args.ts";
import { withStatus } from "../../shared/functions/function.ts";
import { toDict } from "../../shared/values/value.ts";
import { defineRunner, type Master } from "../services.ts";
import type { PillarOwner } from "../worker/master.tasks.ts";
import type { top } from "./pillar.tasks.ts";

const saltenv = optional(text("The environment."), "base");

/** A minion with its cached grains. With no id it is the first that has any, and one that is unknown has none. */
async function standIn({ minions }: Master, wanted: string | undefined): Promise<PillarOwner> {
  const known = wanted === undefined ? (await minions.list()).find((one) => one.grains) : await minions.get(wanted);
  const id = wanted ?? known?.id ?? "*";
  return { id, grains: known?.grains ?? toDict({ fqdn: id }), labels: known?.labels ?? new Map() };
}

export const show_pillar = defineRunner({
  summary: "Compile the pillar that a minion would get now. Nothing is sent to it, or cached.",
  effect: "reads",
  args: {
    minion: optional(text("Its id. By default, what a minion that only `*` matches would get."), "*"),
    saltenv,
    pillarenv: optional(text("The only pillar environment to read.")),
    kwargs: keywords("Grains to pretend that it has."),
  },
  async run({ minion, saltenv, pillarenv, kwargs }, context) {
    const { id, grains } = await standIn(context, minion);
    const pillar = await context.compilePillar({ id, grains: new Map([...grains, ...kwargs]) }, { saltenv, pillarenv });
    return withStatus(pillar, Number(pillar.has("_errors")));
  },
});

export const show_top = defineRunner({
  summary: "Show the pillar's top files, rendered and merged.",
  effect: "reads",
  args: { minion: optional(text("The minion whose grains the templates see. By default any.")), saltenv },
  async run({ minion, saltenv }, context) {
    const { jid, user, signal } = context;
    const request = { ...(await standIn(context, minion)), saltenv };
    return context.workers.run<typeof top>("pillar.top", request, { jid, user, signal });
  },
});
