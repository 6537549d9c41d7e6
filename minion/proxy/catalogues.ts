// What a proxy may run. The lists name what is allowed, so a new module that acts on the host is refused by default.
import { UnknownFunctionError } from "../../shared/errors.ts";
import type { FunctionDefinition } from "../../shared/functions/function.ts";
import { Catalogue, type ModuleIndex } from "../../shared/functions/registry.ts";
import type { StateDefinition } from "../../shared/functions/state.ts";
import * as modules from "../modules.generated.ts";
import { proxyTypes } from "./types.ts";

/** For each module, which of its definitions. */
type Allowed = Readonly<Record<string, RegExp>>;

const whole = (names: string): Allowed => Object.fromEntries(names.split(" ").map((name) => [name, /^/]));

const FUNCTIONS: Allowed = {
  ...whole("beacons config data defaults event grains http jinja log match mine pillar publish random schedule sdb"),
  ...whole("slack slsutil state sys test"),
  cp: /^(list_|envs$|is_cached$|cache_(file|files|dir|master|dest)$)/,
  hashutil: /^(?!.*file)/,
  key: /^finger/,
  saltutil: /^(refresh_|sync_|list_extmods$|clear_|(is_)?running$)|_jobs?$/,
};

const STATES = whole("beacon event grains http module schedule slack test");

function narrowed(index: ModuleIndex, allowed: Allowed): ModuleIndex {
  const entries = Object.entries(allowed).flatMap(([module, pattern]) => {
    const keep = (file: object): object =>
      Object.fromEntries(Object.entries(file).filter(([own]) => pattern.test(own)));
    const loaders = index[module]?.map((load) => () => load().then(keep));
    return loaders ? [[module, loaders] as const] : [];
  });
  return Object.fromEntries(entries);
}

class ProxyCatalogue<Definition> extends Catalogue<Definition> {
  constructor(
    private readonly ofHost: Catalogue<Definition>,
    private readonly allowed: Allowed,
    indexes: readonly ModuleIndex[],
  ) {
    const joined: Record<string, ModuleIndex[string]> = {};
    for (const [name, loaders] of indexes.flatMap((index) => Object.entries(index)))
      joined[name] = [...(joined[name] ?? []), ...loaders];
    super(ofHost.noun, joined);
  }

  override whyMissing(name: string): string | undefined {
    const [module = "", own = ""] = name.split(".");
    if (!this.ofHost.hasModule(module) || this.allowed[module]?.test(own)) return undefined;
    return "This is a proxy minion, and it would act on the proxy's host, not on the device.";
  }

  override async get(name: string): Promise<Definition> {
    const why = (await this.find(name)) ? undefined : this.whyMissing(name);
    if (why) throw new UnknownFunctionError(`The ${this.noun} '${name}' is not available. ${why}`);
    return super.get(name);
  }
}

export interface Catalogues {
  readonly functions: Catalogue<FunctionDefinition>;
  readonly states: Catalogue<StateDefinition>;
}

const OWN: ModuleIndex = {
  test: [() => import("./ping.ts")],
  saltutil: [() => import("./refresh.ts")],
  proxy: [() => import("./functions.ts")],
};

export function proxyCatalogues(ofHost: Catalogues): Catalogues {
  const types = [...proxyTypes.values()];
  const functions = [narrowed(modules.functions, FUNCTIONS), OWN, ...types.map((type) => type.functions)];
  const states = [narrowed(modules.states, STATES), ...types.map((type) => type.states)];
  return {
    functions: new ProxyCatalogue(ofHost.functions, FUNCTIONS, functions),
    states: new ProxyCatalogue(ofHost.states, STATES, states),
  };
}
