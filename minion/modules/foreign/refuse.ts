// States of other operating systems. Formulas that serve those too must compile here, so they exist, and fail when run.
import { keywords } from "../../../shared/functions/args.ts";
import { defineState, failed, type StateDefinition } from "../../../shared/functions/state.ts";

export const onlyOn = (system: string): StateDefinition =>
  defineState({
    summary: `For ${system}: it compiles, and fails when run.`,
    args: { arguments: keywords("Any.") },
    plan: (_, { state }) => failed(`${state.function} is a state for ${system}, and Saltern manages Linux only.`),
  });
