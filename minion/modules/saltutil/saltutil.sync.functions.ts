import path from "node:path";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, mapOf, optional, words } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { linkOptions } from "../../minion.options.ts";

const KINDS = [
  ..."beacons clouds engines executors grains log_handlers matchers modules output proxymodules".split(" "),
  ..."renderers returners sdb serializers states thorium utils".split(" "),
];

const NOTES = "Custom modules are not supported yet. A tree that has none syncs; one that has some fails, naming them.";

const args = {
  saltenv: optional(words("The environments to look in. By default, all.")),
  refresh: optional(flag("Refresh the grains and the pillar afterwards."), true),
  extmod_whitelist: optional(mapOf(words(), "For each kind, the only modules to look at.")),
  extmod_blacklist: optional(mapOf(words(), "For each kind, the modules to pass over.")),
};

async function customModules(
  kinds: readonly string[],
  given: Bound<typeof args>,
  { files }: WritingContext,
): Promise<string[]> {
  const found: string[] = [];
  for (const saltenv of given.saltenv ?? (await files.environments())) {
    for (const kind of kinds) {
      const isWanted = (name: string): boolean =>
        (given.extmod_whitelist?.get(kind)?.includes(name) ?? true) &&
        !given.extmod_blacklist?.get(kind)?.includes(name);
      const listing = await files.list(saltenv, kind === "proxymodules" ? "_proxy" : `_${kind}`);
      const code = listing.files.filter(
        (file) => /\.(pyx?|so|zip|[mc]?[jt]s)$/.test(file) && isWanted(path.parse(file).name),
      );
      found.push(...code.map((file) => `salt://${file} (${saltenv})`));
    }
  }
  return found;
}

async function sync(kinds: readonly string[], given: Bound<typeof args>, context: WritingContext): Promise<void> {
  const found = await customModules(kinds, given, context);
  if (found.length)
    throw new UserError(`Custom modules are not supported yet, so these were not loaded: ${found.join(", ")}.`);
  if (!given.refresh) return;
  await context.refreshGrains();
  await context.pillar.refresh();
}

const syncOf = (kind: string): FunctionDefinition<typeof args> =>
  defineFunction({
    summary: `Sync the tree's custom ${kind}.`,
    notes: NOTES,
    effect: "idempotent",
    args,
    run: (given, context) => sync([kind], given, context).then(() => []),
  });

export const sync_all = defineFunction({
  summary: "Sync the tree's custom modules of every kind.",
  notes: NOTES,
  effect: "idempotent",
  args,
  async run(given, context) {
    const kinds = linkOptions.read(context.config).file_client === "local" ? [...KINDS, "pillar"] : KINDS;
    await sync(kinds, given, context);
    return Object.fromEntries(kinds.map((kind) => [kind, []]));
  },
});

export const sync_beacons = syncOf("beacons");
export const sync_clouds = syncOf("clouds");
export const sync_engines = syncOf("engines");
export const sync_executors = syncOf("executors");
export const sync_grains = syncOf("grains");
export const sync_log_handlers = syncOf("log_handlers");
export const sync_matchers = syncOf("matchers");
export const sync_modules = syncOf("modules");
export const sync_output = syncOf("output");
export const sync_pillar = syncOf("pillar");
export const sync_proxymodules = syncOf("proxymodules");
export const sync_renderers = syncOf("renderers");
export const sync_returners = syncOf("returners");
export const sync_sdb = syncOf("sdb");
export const sync_serializers = syncOf("serializers");
export const sync_states = syncOf("states");
export const sync_thorium = syncOf("thorium");
export const sync_utils = syncOf("utils");
