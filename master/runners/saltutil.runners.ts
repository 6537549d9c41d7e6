// The master's own copy of the tree's custom modules. Workers look at it for each task, so nothing needs a reload.
import { copiedByKind, SYNC_LISTS, syncKinds } from "../../shared/custom/sync.ts";
import { type Bound, optional, words } from "../../shared/functions/args.ts";
import { defineRunner, type Master, type RunnerDefinition } from "../services.ts";

const KINDS = `clouds modules states grains renderers returners output proxymodules runners wheel engines thorium queues
  pillar utils sdb cache fileserver tops tokens serializers executors roster`.split(/\s+/);

const NOTES = "It gives what was new or different. All is in force when it returns.";

const args = { saltenv: optional(words("The environments to sync from."), ["base"]), ...SYNC_LISTS };

async function sync(
  master: Master,
  kinds: readonly string[],
  given: Bound<typeof args>,
): Promise<Map<string, string[]>> {
  return copiedByKind(await syncKinds(master, kinds, { ...given, environments: given.saltenv }));
}

const syncing = (kind: string): RunnerDefinition =>
  defineRunner({
    summary: `Sync the tree's custom ${kind} to the master.`,
    notes: NOTES,
    effect: "idempotent",
    args,
    run: async (given, master) => (await sync(master, [kind], given)).get(kind),
  });

export const sync_all = defineRunner({
  summary: "Sync the tree's custom modules of every kind to the master.",
  notes: NOTES,
  effect: "idempotent",
  args,
  run: (given, master) => sync(master, KINDS, given),
});

export const sync_cache = syncing("cache");
export const sync_clouds = syncing("clouds");
export const sync_eauth_tokens = syncing("tokens");
export const sync_engines = syncing("engines");
export const sync_executors = syncing("executors");
export const sync_fileserver = syncing("fileserver");
export const sync_grains = syncing("grains");
export const sync_modules = syncing("modules");
export const sync_output = syncing("output");
export const sync_pillar = syncing("pillar");
export const sync_proxymodules = syncing("proxymodules");
export const sync_queues = syncing("queues");
export const sync_renderers = syncing("renderers");
export const sync_returners = syncing("returners");
export const sync_roster = syncing("roster");
export const sync_runners = syncing("runners");
export const sync_sdb = syncing("sdb");
export const sync_serializers = syncing("serializers");
export const sync_states = syncing("states");
export const sync_thorium = syncing("thorium");
export const sync_tops = syncing("tops");
export const sync_utils = syncing("utils");
export const sync_wheel = syncing("wheel");
