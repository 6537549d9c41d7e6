// All that the master may import of the minion, to run functions, states and templates itself.
export { type ContextParts, createContext, firstGrains, functions, states } from "./context.ts";
export { RunningJob } from "./job.ts";
export { optionGroups as minionOptionGroups } from "./options.generated.ts";
