import { flag, keywords, optional } from "../../../shared/functions/args.ts";
import type { WritingContext } from "../../../shared/functions/context.ts";
import { defineState } from "../../../shared/functions/state.ts";
import { planEdit } from "../../duties/edit.ts";
import { enabling, ifConfigured, name, removing, setting } from "./edits.ts";

const args = { name, save: optional(flag("Keep the change over a restart."), false) };

export const present = defineState({
  summary: "Keep a beacon running on the minion.",
  args: {
    ...args,
    enable: optional(flag("Another spelling of the setting `enabled`.")),
    settings: keywords("The beacon's settings."),
  },
  async plan({ enable, settings, ...given }, context) {
    if (enable !== undefined) settings.set("enabled", enable);
    // A custom beacon's `validate` is called like any function that a template calls.
    return planEdit(
      context,
      "beacons",
      given,
      await setting(context as unknown as WritingContext, given.name, settings),
    );
  },
});

export const absent = defineState({
  summary: "Keep a beacon off the minion.",
  args,
  plan: (given, context) => planEdit(context, "beacons", given, removing(given.name)),
});

export const enabled = defineState({
  summary: "Keep a beacon enabled, if it is configured.",
  args,
  plan: (given, context) => planEdit(context, "beacons", given, ifConfigured(given.name, enabling(given.name, true))),
});

export const disabled = defineState({
  summary: "Keep a beacon disabled, if it is configured.",
  args,
  plan: (given, context) => planEdit(context, "beacons", given, ifConfigured(given.name, enabling(given.name, false))),
});
