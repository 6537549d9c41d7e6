// Orchestrations often start by syncing custom modules. The master loads no Python, so there is never any to copy.
import { optional, text, unsupported } from "../../shared/functions/args.ts";
import { defineRunner, type Master, type RunnerDefinition } from "../services.ts";

const KINDS = `clouds modules states grains renderers returners output proxymodules runners wheel engines thorium queues
  pillar utils sdb cache fileserver tops tokens serializers executors roster`.split(/\s+/);

const NOTES = "The master runs no Python, so the list is empty. Python files that it finds get a warning in its log.";

const args = {
  saltenv: optional(text("The environment to look in."), "base"),
  extmod_whitelist: unsupported("the master loads no custom modules."),
  extmod_blacklist: unsupported("the master loads no custom modules."),
};

async function sync({ files, log }: Master, kind: string, saltenv: string): Promise<string[]> {
  const folder = `_${kind === "proxymodules" ? "proxy" : kind}`;
  const found = (await files.list(saltenv, folder)).files.filter((file) => file.endsWith(".py"));
  if (found.length) log.warning(`The master does not load these Python modules of '${saltenv}': ${found.join(", ")}`);
  return [];
}

const syncing = (kind: string): RunnerDefinition =>
  defineRunner({
    summary: `List the custom ${kind} that were copied to the master.`,
    notes: NOTES,
    effect: "reads",
    args,
    run: ({ saltenv }, master) => sync(master, kind, saltenv),
  });

export const sync_all = defineRunner({
  summary: "List the custom modules of each kind that were copied to the master.",
  notes: NOTES,
  effect: "reads",
  args,
  run: async ({ saltenv }, master) =>
    new Map(await Promise.all(KINDS.map(async (kind) => [kind, await sync(master, kind, saltenv)] as const))),
});

export const sync_clouds = syncing("clouds");
export const sync_engines = syncing("engines");
export const sync_grains = syncing("grains");
export const sync_modules = syncing("modules");
export const sync_output = syncing("output");
export const sync_pillar = syncing("pillar");
export const sync_renderers = syncing("renderers");
export const sync_returners = syncing("returners");
export const sync_runners = syncing("runners");
export const sync_states = syncing("states");
export const sync_utils = syncing("utils");
export const sync_wheel = syncing("wheel");
