// Syncs on a minion, and puts what came into force.

import { customOptions } from "../../../shared/custom/custom.options.ts";
import { findSources } from "../../../shared/custom/sources.ts";
import { type Synced, type SyncRequest, syncKinds } from "../../../shared/custom/sync.ts";
import { call } from "../../../shared/functions/call.ts";
import type { Context, WritingContext } from "../../../shared/functions/context.ts";
import { linkOptions } from "../../minion.options.ts";

/** Only a machine that compiles pillar has a use for `_pillar`. */
export const compilesPillar = ({ config }: Context): boolean =>
  config.role === "master" || linkOptions.read(config).file_client === "local";

/** Has this job load its custom modules anew, and ask again whether they are available. Later jobs do anyway. */
export function reloadModules({ functions, states }: Context): void {
  functions.rescan();
  states.rescan();
}

export async function sync(
  context: Context,
  kinds: readonly string[],
  request: SyncRequest,
): Promise<Map<string, Synced>> {
  const synced = await syncKinds(context, kinds, request);
  if ([...synced.values()].some(({ touched }) => touched)) reloadModules(context);
  return synced;
}

export async function refreshAll(context: WritingContext): Promise<void> {
  await context.refreshGrains();
  await call(context, "saltutil.refresh_pillar");
  reloadModules(context);
}

/** What a highstate starts with. It asks only for the kinds that are loaded, and refreshes only what may be outdated. */
export async function syncForHighstate(context: WritingContext, environments: readonly string[]): Promise<void> {
  if (!customOptions.read(context.config).autoload_dynamic_modules) return;
  const isLocal = compilesPillar(context);
  const kinds = ["modules", "states", "grains", "beacons", "utils", ...(isLocal ? ["pillar"] : [])];
  const synced = await sync(context, kinds, { environments });
  const touched = (...some: string[]): boolean => some.some((kind) => synced.get(kind)?.touched);
  if (touched("grains") || (touched("utils") && findSources(context.config, "grains").length))
    await refreshAll(context);
  else if (isLocal && touched("pillar", "modules", "utils")) await context.pillar.refresh();
}
