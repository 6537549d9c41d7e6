import { createContext } from "../../minion/entry.ts";
import { invoke } from "../../shared/functions/call.ts";
import type { PillarRequest, WritingContext } from "../../shared/functions/context.ts";
import type { Call } from "../../shared/functions/fleet.ts";
import type { Dict } from "../../shared/values/value.ts";
import type { Labels } from "../keys/labels.ts";
import { defineTask } from "./task.ts";

export const execute = defineTask({
  summary: "Run an execution function on the master.",
  run: (call: Call, context) => invoke(context, call.function, call.args, call.kwargs),
});

export interface PillarOwner {
  readonly id: string;
  readonly grains: Dict;
  readonly labels: Labels;
}

/** The context in which a minion's pillar is rendered. */
export function asMinion(
  { config, log, job, fleet, fireEvent }: WritingContext,
  { id, grains, labels }: PillarOwner,
): WritingContext {
  // Grains are the minion's claims, and templates pick secrets by `grains.id`.
  grains.set("id", id);
  return createContext({ config: { ...config, id }, grains, labels: async () => labels, log, job, fleet, fireEvent });
}

export const pillar = defineTask({
  summary: "Compile one minion's pillar.",
  async run({ request, ...owner }: PillarOwner & { request?: PillarRequest }, context) {
    const { compilePillar } = await import("../../shared/pillar/compile.ts");
    return compilePillar(asMinion(context, owner), request);
  },
});
