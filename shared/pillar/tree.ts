// A tree of pillar files: its top files, the files that they give a minion, and those files' includes.

import type { Config } from "../config/config.ts";
import { UserError } from "../errors.ts";
import type { FileClient } from "../files/client.ts";
import { checkIncludeDepth } from "../limits.ts";
import { renderSls } from "../render/pipeline.ts";
import { absoluteSls, expandSls, findSls } from "../state/sls-names.ts";
import { overlayTops, readTops, type Top, type TopRule } from "../state/top.ts";
import { matchesSelf } from "../targeting/self.ts";
import { repr, str } from "../values/repr.ts";
import { clone, type Dict, isDict, isList, truthy, typeName, type Value } from "../values/value.ts";
import type { Compilation } from "./compilation.ts";

interface Include {
  readonly pattern: string;
  readonly key?: string;
  readonly defaults?: Dict;
}

function readInclude(item: Value, file: string): Include {
  if (typeof item === "string") return { pattern: item };
  const [[pattern = null, settings = null] = []] = isDict(item) ? item : [];
  const given = settings ?? new Map();
  const defaults = isDict(given) ? (given.get("defaults") ?? new Map()) : undefined;
  if (pattern === null || !isDict(given) || !isDict(defaults)) {
    const forms = "a name, or a name with 'key' and a mapping of 'defaults' indented below it";
    throw new UserError(`The include ${repr(item)} must be ${forms}.`, { file });
  }
  const key = given.get("key") ?? null;
  return { pattern: str(pattern), key: truthy(key) ? str(key) : undefined, defaults };
}

const nested = (key: string | undefined, data: Dict): Dict =>
  (key?.split(":") ?? []).reduceRight((inner, name): Dict => new Map([[name, inner]]), data);

const setting = ({ settings }: TopRule, name: string): Value | undefined => new Map(settings).get(name);

const orderOf = (rule: TopRule): number => Number(setting(rule, "order")) || 0;

/** The files of one environment. */
class Environment {
  /** Each rendered file's own data, without what it includes. */
  readonly #rendered = new Map<string, Dict>();
  readonly #open = new Set<string>();

  constructor(
    private readonly compilation: Compilation,
    private readonly files: FileClient,
    private readonly saltenv: string,
    /** The names under a target with `ignore_missing`. */
    private readonly optional: ReadonlySet<string> = new Set(),
  ) {}

  async render(path: string, sls?: string, variables?: Dict): Promise<Value> {
    const { files, saltenv } = this;
    const source = (await files.read(path, saltenv)) ?? "";
    return (await renderSls(this.compilation.context, { files, source, path, sls, saltenv, variables })).data;
  }

  /** A file's data together with its includes'. A failure is recorded, and gives nothing. */
  async load(sls: string, defaults?: Dict): Promise<Dict> {
    const path = await findSls(this.files, sls, this.saltenv);
    if (path === undefined) {
      const message = `The pillar SLS '${sls}' was not found in the environment '${this.saltenv}'.`;
      if (!this.optional.has(sls)) this.compilation.report(message);
      return new Map();
    }
    this.#open.add(sls);
    const data = await this.compilation.attempt(`Rendering SLS '${sls}' failed.`, () =>
      this.#read(sls, path, defaults),
    );
    this.#open.delete(sls);
    return data ?? new Map();
  }

  async #read(sls: string, path: string, defaults?: Dict): Promise<Dict> {
    checkIncludeDepth(this.#open.size - 1, { file: path });
    const data = (await this.render(path, sls, defaults && clone(defaults))) ?? new Map();
    if (!isDict(data)) throw new UserError(`It must give a mapping, and gives a ${typeName(data)}.`, { file: path });
    const own = new Map([...data].filter(([key]) => key !== "include"));
    this.#rendered.set(sls, own);
    const items = data.get("include") ?? [];
    if (!isList(items)) throw new UserError("'include' must be a list of SLS names.", { file: path });
    if (items.length === 0) return own;

    const included = await this.#include(
      items.map((item) => readInclude(item, path)),
      { sls, path },
      defaults,
    );
    const layers = this.compilation.options.pillar_includes_override_sls ? [own, ...included] : [...included, own];
    return layers.reduce((base, over) => this.compilation.lay(base, over), new Map());
  }

  async #include(includes: readonly Include[], from: { sls: string; path: string }, inherited?: Dict): Promise<Dict[]> {
    const layers: Dict[] = [];
    let variables = inherited;
    for (const { pattern, key, defaults } of includes) {
      // As in Salt, defaults stay in force for the plain includes that follow.
      variables = defaults ?? variables;
      for (const name of await this.#namesOf(pattern, from)) {
        const known = defaults?.size && !this.#open.has(name) ? undefined : this.#rendered.get(name);
        const data = known ?? (await this.load(name, variables));
        if (data.size) layers.push(nested(key, data));
      }
    }
    return layers;
  }

  /** Salt also finds a relative name at the top of the roots, so trees may lean on that. */
  async #namesOf(pattern: string, from: { sls: string; path: string }): Promise<string[]> {
    const dotted = pattern.replaceAll("/", ".");
    const full = absoluteSls(dotted, from) ?? dotted;
    for (const candidate of new Set([full, dotted.replace(/^\.+/, "")])) {
      const names = await expandSls(this.files, candidate, this.saltenv);
      if (await findSls(this.files, names[0] ?? "", this.saltenv)) return names;
    }
    return [full];
  }
}

export interface Tree {
  readonly files: FileClient;
  /** The environments whose top files are read. */
  readonly tops: readonly string[];
  /** The only environment that counts in them, if there is one. */
  readonly only?: string;
}

export const topPath = ({ written }: Config): string =>
  str(written.get("state_top") ?? "top.sls").replace(/^(salt:\/\/|\/)/, "");

export async function readTop(compilation: Compilation, { files, tops }: Tree): Promise<Top> {
  const path = topPath(compilation.context.config);
  const all: Top[] = [];
  for (const saltenv of tops) {
    const environment = new Environment(compilation, files, saltenv);
    const read = (): Promise<Top[]> => readTops(files, path, saltenv, (file) => environment.render(file));
    all.push(...((await compilation.attempt(`Rendering the pillar top file of '${saltenv}' failed.`, read)) ?? []));
  }
  return overlayTops(all);
}

async function matchingNames({ context }: Compilation, rules: readonly TopRule[]): Promise<Set<string>> {
  const names = new Set<string>();
  for (const rule of rules.toSorted((a, b) => orderOf(a) - orderOf(b))) {
    const target = { expression: rule.target, type: rule.type ?? "compound" };
    if (await matchesSelf(context, target)) for (const name of rule.names) names.add(name);
  }
  return names;
}

/** Lays what a tree gives the minion on `base`, which is used up. */
export async function compileTree(compilation: Compilation, tree: Tree, base: Dict): Promise<Dict> {
  let pillar = base;
  for (const [saltenv, section] of await readTop(compilation, tree)) {
    if (tree.only !== undefined && saltenv !== tree.only) continue;
    const rules = [...section.values()];
    const optional = rules.flatMap((rule) => (truthy(setting(rule, "ignore_missing")) ? rule.names : []));
    const environment = new Environment(compilation, tree.files, saltenv, new Set(optional));
    for (const pattern of await matchingNames(compilation, rules)) {
      for (const sls of await expandSls(tree.files, pattern, saltenv)) {
        pillar = compilation.lay(pillar, await environment.load(sls));
      }
    }
  }
  return pillar;
}
