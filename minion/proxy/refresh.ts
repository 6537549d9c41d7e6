import { defineFunction } from "../../shared/functions/function.ts";
import { refresh_grains as ofMinions } from "../modules/saltutil/saltutil.refresh.functions.ts";
import { survey } from "./survey.ts";

export const refresh_grains = defineFunction({
  ...ofMinions,
  summary: "Ask the device for its grains, and send them to the master.",
  async run(args, context) {
    // The way to the device is in the pillar, and may be what has changed.
    if (args.refresh_pillar) await context.pillar.refresh();
    await survey(context);
    return ofMinions.run(args, context);
  },
});
