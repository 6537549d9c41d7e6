import { stateIndex } from "../../minion/entry.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import type { StateDefinition } from "../../shared/functions/state.ts";
import { states } from "../modules.generated.ts";

/** The minion's states, and those that only the master has. */
export const masterStates = new Catalogue<StateDefinition>("state", { ...stateIndex, ...states });
