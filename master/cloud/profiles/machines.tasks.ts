// The `cloud` runners' work, which renders maps and loads SDKs, and so is not the daemon's.
import type { Outcome } from "../../../shared/functions/call.ts";
import type { Call } from "../../../shared/functions/fleet.ts";
import { defineTask } from "../../worker/task.ts";
import { listMachines, type Query } from "./inventory.ts";
import { callOf, planCreation, planDestruction, report, type Selection, type Work } from "./work.ts";

export interface Order {
  readonly action: Work["action"];
  readonly selection: Selection;
  readonly parallel: boolean;
}

export const plan = defineTask({
  summary: "Work out which machines to make or destroy.",
  async run({ action, selection, parallel }: Order, context): Promise<{ work: Work; call: Call }> {
    const work = await (action === "create" ? planCreation : planDestruction)(context, selection);
    return { work, call: callOf(work, parallel) };
  },
});

export const results = defineTask({
  summary: "Say how making or destroying machines went.",
  run: ({ work, outcome }: { work: Work; outcome?: Outcome }, context) => report(context, work, outcome),
});

export const list = defineTask({
  summary: "List every provider's machines.",
  run: (query: Query, context) => listMachines(context, query),
});
