// The device behind a proxy, as the functions of its type.
import { optionsDict } from "../../shared/config/options-dict.ts";
import { customOf } from "../../shared/custom/catalogue.ts";
import { UserError } from "../../shared/errors.ts";
import { type Keywords, type Outcome, runDefinition } from "../../shared/functions/call.ts";
import { perJob, type WritingContext } from "../../shared/functions/context.ts";
import type { FunctionDefinition } from "../../shared/functions/function.ts";
import { Catalogue } from "../../shared/functions/registry.ts";
import { didYouMean } from "../../shared/values/nearest.ts";
import type { Dict, Value } from "../../shared/values/value.ts";
import { proxySettings } from "./settings.ts";
import { proxyTypes } from "./types.ts";

export interface Device {
  readonly type: string;
  has(name: string): boolean;
  call(name: string, args?: readonly Value[], kwargs?: Keywords): Promise<Outcome>;
}

/** A type's `init` may call its own functions, and they must not wait for it. */
export const opening = perJob(() => ({ isUnderWay: false }));

/** The tree's own type, from `_proxy`. Salt's form has `init(opts)` and `shutdown(opts)`, which frame each job. */
async function customType(
  context: WritingContext,
  type: string,
  settings: Dict,
): Promise<Map<string, FunctionDefinition>> {
  const catalogue = customOf(context, "proxy");
  const definitions = await catalogue.module(type);
  if (!definitions.size) {
    const known = [...proxyTypes.keys(), ...catalogue.modules];
    const why = catalogue.whyMissing(type) ?? `It is neither built in nor in _proxy.${didYouMean(type, known)}`;
    throw new UserError(`There is no proxytype '${type}'. ${why}`);
  }
  async function frame(own: string): Promise<Value> {
    const definition = definitions.get(`${type}.${own}`);
    if (!definition) return true;
    const args = Object.keys(definition.args).length
      ? [new Map(optionsDict(context.config)).set("proxy", settings)]
      : [];
    return (await runDefinition(`${type}.${own}`, definition, context, args, {})).value;
  }
  opening(context).isUnderWay = true;
  const verdict = await frame("init").finally(() => opening.forget(context));
  if (verdict === false) throw new UserError(`The proxytype '${type}' could not start: init gave False.`);
  if (definitions.has(`${type}.shutdown`)) context.job.afterwards(async () => void (await frame("shutdown")));
  return definitions;
}

async function definitionsOf(
  context: WritingContext,
  type: string,
  settings: Dict,
): Promise<Map<string, FunctionDefinition>> {
  const builtIn = proxyTypes.get(type);
  if (builtIn) return new Catalogue<FunctionDefinition>("function", builtIn.functions).module(type);
  if (type === "cloud")
    throw new UserError("The proxytype 'cloud' needs the cloud SDKs. Start it with 'master proxy'.");
  return customType(context, type, settings);
}

async function open(context: WritingContext): Promise<Device> {
  const { type, settings } = await proxySettings(context);
  const definitions = await definitionsOf(context, type, settings);
  return {
    type,
    has: (name) => definitions.has(`${type}.${name}`),
    async call(own, args = [], kwargs = {}) {
      const name = `${type}.${own}`;
      const definition = definitions.get(name);
      if (definition) return runDefinition(name, definition, context, args, kwargs);
      throw new UserError(`The proxytype '${type}' has no function '${own}'.${didYouMean(name, definitions.keys())}`);
    },
  };
}

export const deviceOf = perJob((context) => open(context as WritingContext));
