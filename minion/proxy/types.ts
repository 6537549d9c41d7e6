import type { ModuleIndex } from "../../shared/functions/registry.ts";

/** A built-in kind of device. Its `functions` hold a module of its own name, with `ping` and `grains` in it. */
export interface ProxyType {
  readonly functions: ModuleIndex;
  readonly states: ModuleIndex;
}

/** By `proxytype`. The master's program adds the one that needs its cloud SDKs, before it makes any context. */
export const proxyTypes = new Map<string, ProxyType>([
  [
    "rest",
    {
      functions: { rest: [() => import("./rest/functions.ts")] },
      states: { rest: [() => import("./rest/states.ts")] },
    },
  ],
]);
