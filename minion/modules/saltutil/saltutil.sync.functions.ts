import { copiedByKind, listSynced, SYNC_LISTS } from "../../../shared/custom/sync.ts";
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, optional, words } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { compilesPillar, refreshAll, sync } from "./sync.ts";

const KINDS = [
  ..."beacons clouds engines executors grains log_handlers matchers modules output proxymodules".split(" "),
  ..."renderers returners sdb serializers states thorium utils".split(" "),
];

const NOTES = "It gives what was new or different. All is in force when it returns.";

const args = {
  saltenv: optional(words("The environments to sync from. Default: those in which the top file matches, else `base`.")),
  refresh: optional(flag("Refresh the grains and the pillar afterwards."), true),
  ...SYNC_LISTS,
};

async function topEnvironments(context: WritingContext): Promise<string[]> {
  // The top file is not rendered if there is no choice: it may itself need what is about to be synced.
  if ((await context.files.environments()).every((name) => name === "base")) return ["base"];
  const { matchTop } = await import("../../../shared/state/highstate.ts");
  const matches = await matchTop(context).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`The top file cannot be used, so name the environments with 'saltenv'. ${error.message}`);
  });
  return matches.size ? [...matches.keys()] : ["base"];
}

async function syncAsked(
  kinds: readonly string[],
  given: Bound<typeof args>,
  context: WritingContext,
): Promise<Map<string, string[]>> {
  const environments = given.saltenv?.length ? given.saltenv : await topEnvironments(context);
  const synced = await sync(context, kinds, { ...given, environments });
  if (given.refresh) await refreshAll(context);
  return copiedByKind(synced);
}

const syncOf = (kind: string): FunctionDefinition<typeof args> =>
  defineFunction({
    summary: `Sync the tree's custom ${kind}.`,
    notes: NOTES,
    effect: "idempotent",
    args,
    async run(given, context) {
      if (kind === "pillar" && !compilesPillar(context))
        throw new UserError(
          "This minion's pillar is compiled on the master: run the runner saltutil.sync_pillar there.",
        );
      return (await syncAsked([kind], given, context)).get(kind);
    },
  });

export const sync_all = defineFunction({
  summary: "Sync the tree's custom modules of every kind.",
  notes: NOTES,
  effect: "idempotent",
  args,
  run: (given, context) => syncAsked(compilesPillar(context) ? [...KINDS, "pillar"] : KINDS, given, context),
});

export const list_extmods = defineFunction({
  summary: "List the custom modules that were synced, by kind.",
  effect: "reads",
  args: {},
  run: (_, context) => listSynced(context),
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

export { sync_output as sync_outputters };
