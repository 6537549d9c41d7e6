// All that the master may import of the minion, beside declared.ts, to run functions, states and templates itself.
export { type ContextParts, createContext, firstGrains, functions, states } from "./context.ts";
export { RunningJob } from "./job.ts";
export { states as stateIndex } from "./modules.generated.ts";
export { proxySettings } from "./proxy/settings.ts";
export { proxyTypes } from "./proxy/types.ts";

export const runMinionWorker = async (): Promise<void> => (await import("./daemon/worker.ts")).runWorker();
