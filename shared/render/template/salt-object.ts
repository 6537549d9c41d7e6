// A template's `salt`: execution functions as `salt['test.ping']` and as `salt.test.ping`.
import { call } from "../../functions/call.ts";
import type { Context } from "../../functions/context.ts";
import { Callable, dataOf, dataToPickFrom, type Item, TemplateObject, textOf, Undefined } from "../../jinja/objects.ts";
import { didYouMean } from "../../values/nearest.ts";
import type { Value } from "../../values/value.ts";

/** Where a template asks whether a function exists. One of the groups is the module. */
const ASKS =
  /(\w+)\.\w+['"]\s*(?:not\s+)?in\s+salt\b|\bsalt(?:\.get\(\s*['"](\w+)\.|(?:\[\s*['"]|\.)(\w+)\.\w+(?:['"]\s*\])?\s*(?:is\s|\|\s*d))/g;

/** The module in `salt['module.function']` and `salt.module.function`. */
const NAMES = /\bsalt(?:\[\s*['"]|\.)(\w+)\./g;

/** Maps for other systems often name grains that this one lacks, and a default may be missing while it is not needed. */
const PICKS = /^(pillar|grains|config|defaults|slsutil)\.(get|filter_by|merge|merge_all|update|deepcopy)$/;

/** An execution function as a template calls it. */
export function saltFunction(context: Context, name: string): Callable {
  function argument(item: Item, key: number | string): Value {
    // Salt's pillar.get looks at its default even when it does not need it.
    const isDefault = name.endsWith(".get") && name !== "pillar.get" && (key === 1 || key === "default");
    return PICKS.test(name) && (isDefault || !(item instanceof Undefined)) ? dataToPickFrom(item) : dataOf(item);
  }
  return new Callable(name, (args, kwargs) =>
    call(context, name, args.map(argument), new Map([...kwargs].map(([key, item]) => [key, argument(item, key)]))),
  );
}

class SaltModule extends TemplateObject {
  readonly type = "module";

  constructor(
    private readonly salt: SaltObject,
    private readonly name: string,
  ) {
    super();
  }

  override attribute(name: string): Item {
    return this.salt.attribute(`${this.name}.${name}`);
  }
}

export class SaltObject extends TemplateObject {
  readonly type = "salt object";
  /** The names of the functions in each module that `prepareFor` has loaded. */
  private readonly known = new Map<string, string[]>();

  constructor(private readonly context: Context) {
    super();
  }

  /** A look-up cannot wait, and loading every module is slow: this loads those whose functions a template asks about. */
  async prepareFor(source: string): Promise<void> {
    const { functions } = this.context;
    // A custom module may work out its name as it loads.
    if (!functions.isSettled && [...source.matchAll(NAMES)].some(([, module = ""]) => !functions.hasModule(module)))
      await functions.settle();
    for (const [, ...groups] of source.includes("salt") ? source.matchAll(ASKS) : []) {
      const module = groups.find(Boolean) ?? "";
      if (!this.known.has(module)) this.known.set(module, [...(await functions.module(module)).keys()]);
    }
  }

  override contains(key: Item): boolean {
    if (typeof key !== "string" || !key.includes(".")) return false;
    const { functions } = this.context;
    if (functions.peek(key)) return true;
    const [module = ""] = key.split(".");
    return this.known.get(module)?.includes(key) ?? functions.hasModule(module);
  }

  override attribute(name: string): Item {
    if (this.contains(name)) return saltFunction(this.context, name);
    if (name === "get")
      return new Callable("salt.get", ([key = null, fallback = null]) =>
        this.contains(key) ? this.attribute(textOf(key)) : fallback,
      );
    if (this.context.functions.hasModule(name)) return new SaltModule(this, name);
    return new Undefined(() => this.whyMissing(name));
  }

  private whyMissing(name: string): string {
    const [module = "", rest] = name.split(".");
    const { modules } = this.context.functions;
    const why = this.context.functions.whyMissing(name);
    const others = modules.includes(module)
      ? (this.known.get(module) ?? [])
      : modules.map((one) => (rest ? `${one}.${rest}` : one));
    return `The ${rest ? "function" : "module"} '${name}' is not available.${why ? ` ${why}` : didYouMean(name, others)}`;
  }
}
