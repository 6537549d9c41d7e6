import type { Context } from "../functions/context.ts";
import { type Dict, toDict, truthy } from "../values/value.ts";

export const withOptions = <C extends Context>(context: C, options: Dict): C => ({
  ...context,
  config: { ...context.config, written: new Map([...context.config.written, ...options]) },
});

export const isTest = ({ config }: Context): boolean => truthy(config.written.get("test"));

/** Salt's test flag is an option, so that it reaches all that a Python state calls. */
export const withTest = <C extends Context>(context: C, test: boolean): C =>
  isTest(context) === test ? context : withOptions(context, toDict({ test }));
