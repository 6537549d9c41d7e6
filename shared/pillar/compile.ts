import type { Context, PillarRequest } from "../functions/context.ts";
import { clone, type Dict } from "../values/value.ts";

/** The pillar of the minion whose id is `context.config.id` and whose grains are `context.grains`. */
export async function compilePillar(_context: Context, request: PillarRequest = {}): Promise<Dict> {
  return clone(request.override ?? new Map());
}
