// What Python may ask while it answers. lib/saltern/dunders.py and the modules of lib/salt ask these.
import { typeWord } from "../cli/arguments.ts";
import { optionsDict } from "../config/options-dict.ts";
import { customOf } from "../custom/catalogue.ts";
import type { Kind } from "../custom/language.ts";
import { UserError } from "../errors.ts";
import { call, runDefinition } from "../functions/call.ts";
import { perJob, type WritingContext } from "../functions/context.ts";
import type { FunctionDefinition } from "../functions/function.ts";
import type { Catalogue } from "../functions/registry.ts";
import type { Declared } from "../functions/state.ts";
import { which } from "../host/exec.ts";
import { withoutPlace } from "../state/low.ts";
import { str } from "../values/repr.ts";
import { clone, type Data, type Dict, equal, isDict, toDict, truthy, type Value } from "../values/value.ts";
import { isLasting, origins } from "./source.ts";
import { withOptions, withTest } from "./with-options.ts";

export type Calling = WritingContext & { readonly state?: Declared };

const others = perJob(() => new Map<Kind, Catalogue<FunctionDefinition>>());

function functionsOf(context: Calling, kind: Exclude<Kind, "states">): Catalogue<FunctionDefinition> {
  if (kind === "modules") return context.functions;
  const catalogue = others(context).get(kind) ?? customOf(context, kind);
  others(context).set(kind, catalogue);
  return catalogue;
}

const catalogueOf = (context: Calling, kind: Kind): Catalogue<object> =>
  kind === "states" ? context.states : functionsOf(context, kind);

const runRunner = (context: Calling, name: string, args: Value[] = [], kwargs: Dict = new Map()): Promise<Value> =>
  call(context, "saltutil.runner", [name, [...args], kwargs]);

/** Whether `name` is the `mod_watch` of a module that is not Python's, where each state has its own. */
async function watches({ states }: Calling, name: string): Promise<boolean> {
  const all = await states.module(name.split(".")[0] ?? "");
  return !all.has(name) && [...all.values()].some(({ onWatch }) => onWatch);
}

/** A proxy's modules look for its settings among the options, wherever they were written. */
async function proxyOptions({ config, pillar }: Calling): Promise<Dict> {
  const settings = config.written.get("proxy") ?? (await pillar.current()).get("proxy") ?? new Map();
  return new Map(optionsDict(config)).set("proxy", settings);
}

const DATA: Record<string, (context: Calling) => Data | Promise<Data>> = {
  grains: ({ grains }) => grains,
  opts: (context) => (context.config.isProxy ? proxyOptions(context) : optionsDict(context.config)),
  low: ({ state }) => (state ? withoutPlace(state.written) : {}),
  names: ({ saltenv, job }) => ({ __env__: saltenv, __jid__: job.jid, __user__: job.user }),
};

let pillars = 0;
/** A template may change the pillar in place, so each is kept as it was sent. */
const sentPillars = new WeakMap<Dict, { readonly number: number; readonly copy: Dict }>();

type Maybe<T> = T | null;

export const CALLBACKS = {
  data: (context: Calling, name: string): Data | Promise<Data> => DATA[name]?.(context),

  /** Nothing, if Python has this pillar already. */
  async pillar(context: Calling, has: Maybe<number>): Promise<Data> {
    const pillar = await context.pillar.current();
    const known = sentPillars.get(pillar);
    const sent = known && equal(known.copy, pillar) ? known : { number: ++pillars, copy: clone(pillar) };
    sentPillars.set(pillar, sent);
    return sent.number === has ? null : [sent.number, pillar];
  },

  /** Where a function is, if Python can call it by itself. */
  async find(context: Calling, kind: Kind, name: string): Promise<Data> {
    if (kind === "proxy" && context.config.isProxy) await call(context, "proxy.connect");
    const catalogue = catalogueOf(context, kind);
    if (kind === "states" && name.endsWith(".mod_watch") && (await watches(context, name))) return null;
    const definition = await (kind === "runners" ? catalogue.find(name) : catalogue.get(name));
    const [source, own] = (definition && origins.get(definition)) ?? [];
    return source && !isLasting(source) ? [{ ...source }, own] : null;
  },

  async list(context: Calling, kind: Kind): Promise<Data> {
    const builtIn = kind === "runners" ? await runRunner(context, "doc.runner") : null;
    return [
      ...new Set([...(isDict(builtIn) ? builtIn.keys() : []), ...(await catalogueOf(context, kind).all()).keys()]),
    ];
  },

  /** `test` is `__opts__["test"]` if the module has looked at its options, for it may have changed it. */
  async call(outer: Calling, kind: Kind, name: string, args: Value[], kwargs: Dict, test: Value): Promise<Data> {
    const context = test === null ? outer : withTest(outer, truthy(test));
    if (kind === "states") return (await import("./call-state.ts")).callState(context, name, args, kwargs);
    if (kind === "runners") return runRunner(context, name, args, kwargs);
    return (await runDefinition(name, await functionsOf(context, kind).get(name), context, args, kwargs)).value;
  },

  async progress(context: Calling, tag: string, data: Value): Promise<Data> {
    await context.fireEvent(`salt/run/${context.job.jid}/${tag}`, data);
    return true;
  },

  which: (_: Calling, program: string): Data => which(program),

  typeWord: (_: Calling, word: string): Data => typeWord(word),

  loadYaml: async (_: Calling, text: string): Promise<Data> => (await import("../render/yaml/load.ts")).loadYaml(text),

  async dumpYaml(_: Calling, value: Value, flow: Value, ...settings: Value[]): Promise<Data> {
    const { dumpYaml, styleOf } = await import("../render/yaml/dump.ts");
    const [sort, unicode, width, indent, start] = settings;
    const [columns, blanks] = [width, indent].map((one) => (typeof one === "number" ? one : undefined));
    const flags = { sortKeys: truthy(sort), allowUnicode: truthy(unicode), explicitStart: truthy(start) };
    return dumpYaml(value, { ...flags, style: styleOf(flow), width: columns, indent: blanks });
  },

  async renderText(context: Calling, renderer: string, source: string, path: string, variables: Dict): Promise<Data> {
    const saltenv = str(variables.get("saltenv") ?? context.saltenv);
    return (await import("../render/pipeline.ts")).renderText(context, { renderer, source, path, variables, saltenv });
  },

  async match(context: Calling, expression: Value, type: string, delimiter: string, ...known: Value[]): Promise<Data> {
    const [nodegroups, id, grains, pillar] = known as [Maybe<Dict>, string, Maybe<Dict>, Maybe<Dict>];
    const subject = {
      ...withOptions(context, toDict({ nodegroups: nodegroups ?? undefined })),
      grains: grains ?? context.grains,
      pillar: pillar ? { ...context.pillar, current: async () => pillar } : context.pillar,
    };
    return (await import("../targeting/self.ts")).matchesSelf(subject, { expression, type }, { id, delimiter });
  },

  /** A minion's own comes from its master. The master, or a masterless minion, can compile anyone's. */
  async compilePillar(context: Calling, id: string, grains: Dict, ...more: Value[]): Promise<Data> {
    const [saltenv, pillarenv, override, ext_pillar] = more.map((one) => one ?? undefined);
    const request = { saltenv, pillarenv, override } as { saltenv?: string; pillarenv?: string; override?: Dict };
    if (context.upstream && id !== context.config.id) throw new UserError("A minion can compile only its own pillar.");
    if (context.upstream) return context.pillar.compile(request);
    const { config } = withOptions(context, toDict({ ext_pillar }));
    return (await import("../pillar/compile.ts")).compilePillar(
      { ...context, grains, config: { ...config, id } },
      request,
    );
  },
};
