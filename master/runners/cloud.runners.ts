import path from "node:path";
import { ArgumentError } from "../../shared/errors.ts";
import { dict, flag, keywords, oneOf, optional, text, unsupported, words } from "../../shared/functions/args.ts";
import { type WithStatus, withStatus } from "../../shared/functions/function.ts";
import type { Query } from "../cloud/profiles/inventory.ts";
import type * as machines from "../cloud/profiles/machines.tasks.ts";
import { runsOf } from "../runs/runs.ts";
import { defineRunner, type RunnerContext, type RunnerDefinition } from "../services.ts";

const instances = words("The machines' names.");
const opts = unsupported("give `parallel`, or settings as keyword arguments.");
const parallel = optional(flag("Work on all the machines at once."), false);
const notes = "It asks nobody. The work is a run, which `master runs` shows under this job's id.";

async function carryOut(order: machines.Order, context: RunnerContext): Promise<WithStatus> {
  const { workers, jid, user, signal } = context;
  const task = { jid, user, signal };
  const { work, call } = await workers.run<typeof machines.plan>("machines.plan", order, task);
  const outcome = work.steps.length ? await runsOf(context).run({ id: jid, call, user }) : undefined;
  const { value, retcode } = await workers.run<typeof machines.results>("machines.results", { work, outcome }, task);
  return withStatus(value, retcode);
}

export const profile = defineRunner({
  summary: "Make machines from a profile.",
  notes,
  args: {
    prof: text("The profile."),
    instances,
    opts,
    parallel,
    vm_overrides: optional(dict("Settings over the profile's.")),
    kwargs: keywords("The same, one by one."),
  },
  aliases: { profile: "prof", names: "instances" },
  run({ prof, instances: names, parallel, vm_overrides = new Map(), kwargs }, context) {
    const selection = { names, profile: prof, overrides: new Map([...vm_overrides, ...kwargs]) };
    return carryOut({ action: "create", selection, parallel }, context);
  },
});

export const create = defineRunner({
  summary: "Make machines at a provider, with no profile.",
  notes,
  args: { provider: text("The provider."), instances, opts, parallel, kwargs: keywords("Settings, as in a profile.") },
  run({ provider, instances: names, parallel, kwargs }, context) {
    const selection = { names, overrides: new Map(kwargs).set("provider", provider) };
    return carryOut({ action: "create", selection, parallel }, context);
  },
});

export const map_run = defineRunner({
  summary: "Make the machines of a map that do not exist.",
  notes,
  args: {
    path: optional(text("The map file: an absolute path, or a `salt://` address.")),
    opts,
    map_data: optional(dict("The map itself, in place of a file.")),
    parallel,
  },
  run({ path: map, map_data: mapData, parallel }, context) {
    if ((map === undefined) === (mapData === undefined)) throw new ArgumentError("Give either 'path' or 'map_data'.");
    if (map !== undefined && !map.startsWith("salt://") && !path.isAbsolute(map))
      throw new ArgumentError("The master reads the map, so its path must be absolute, or a salt:// address.");
    return carryOut({ action: "create", selection: { map, mapData }, parallel }, context);
  },
});

export const destroy = defineRunner({
  summary: "Destroy the machines of these names, whoever made them, and delete their minions' keys.",
  notes,
  args: { instances, opts, parallel },
  run: ({ instances: names, parallel }, context) =>
    carryOut({ action: "destroy", selection: { names }, parallel }, context),
});

const QUERY = oneOf<Query>(["list_nodes", "list_nodes_full", "list_nodes_select"], "How much to say of each.");

const listing = (summary: string, usual: Query): RunnerDefinition =>
  defineRunner({
    summary,
    effect: "reads",
    args: { query_type: optional(QUERY, usual) },
    run: ({ query_type }, { workers, jid, user, signal }) =>
      workers.run<typeof machines.list>("machines.list", query_type, { jid, user, signal }),
  });

export const query = listing("List the machines that Saltern made, at every provider.", "list_nodes");
export const full_query = listing("List them with all that is known of each.", "list_nodes_full");
export const select_query = listing("List them with the fields in `query.selection`.", "list_nodes_select");
