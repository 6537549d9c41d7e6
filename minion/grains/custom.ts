// Grains from the tree's own `_grains`. They are users' code, so a daemon has a worker collect them.
import { customOf } from "../../shared/custom/catalogue.ts";
import { findSources } from "../../shared/custom/sources.ts";
import { messageOf } from "../../shared/errors.ts";
import { runDefinition } from "../../shared/functions/call.ts";
import type { WritingContext } from "../../shared/functions/context.ts";
import { type Dict, isDict } from "../../shared/values/value.ts";
import { layGrains, withoutBlacklisted, withStaticGrains } from "./load.ts";

/** Only the custom ones. A function that fails is logged, and the others still count. */
export async function customGrains(outer: WritingContext, core: Dict): Promise<Dict> {
  const { config, log } = outer;
  let custom: Dict = new Map();
  if (!findSources(config, "grains").length) return custom;
  // The pillar depends on the grains, and a refresh from here would never end.
  const none = async (): Promise<Dict> => new Map();
  const alone = { pillar: { current: none, compile: none, refresh: none }, refreshGrains: async () => {} };
  const context = (): WritingContext => ({ ...outer, ...alone, grains: withStaticGrains(config, core, custom) });
  for (const [name, definition] of await customOf(context(), "grains").all()) {
    try {
      const { value } = await runDefinition(name, definition, context(), [], {});
      if (isDict(value)) custom = layGrains(config, [custom, withoutBlacklisted(config, value)]);
    } catch (error) {
      log.error(`The custom grains of ${name} are left out. ${messageOf(error)}`);
    }
  }
  return custom;
}
