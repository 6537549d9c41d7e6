// A tree's own modules, laid over the built-in ones function by function.

import type { Config } from "../config/config.ts";
import { messageOf, UnknownFunctionError, UserError } from "../errors.ts";
import type { WritingContext } from "../functions/context.ts";
import { Catalogue } from "../functions/registry.ts";
import type { Logger } from "../host/log.ts";
import { shownPath } from "./files.ts";
import type { Definitions, Kind, Loaded } from "./language.ts";
import { type Found, findSources } from "./sources.ts";

export interface Loading<K extends Kind, Definition> {
  readonly config: Config;
  readonly log: Logger;
  readonly kind: K;
  /** `meanwhile` is the catalogue for the module to use while it loads. */
  load(source: Found<K>, meanwhile: Catalogue<Definition>): Promise<Loaded<Definition>>;
}

/** What has been made of the modules as they were at one moment. */
interface Progress<K extends Kind, Definition> {
  readonly sources: readonly Found<K>[];
  readonly started: Map<Found<K>, Promise<void>>;
  readonly loaded: Map<Found<K>, Loaded<Definition>>;
}

const moduleOf = (name: string): string => name.split(".")[0] ?? "";

/** It looks at the disk when it is first asked, again for a name that it lacks, and after `rescan`. */
export class CustomCatalogue<K extends Kind, Definition> extends Catalogue<Definition> {
  #progress?: Progress<K, Definition>;

  constructor(
    private readonly builtIn: Catalogue<Definition>,
    private readonly loading: Loading<K, Definition>,
    /** Given while a module loads. Such a catalogue waits for no load that is under way: it could be its own. */
    private readonly within?: Progress<K, Definition>,
  ) {
    super(builtIn.noun, {});
  }

  get #now(): Progress<K, Definition> {
    const { config, kind } = this.loading;
    this.#progress ??= this.within ?? { sources: findSources(config, kind), started: new Map(), loaded: new Map() };
    return this.#progress;
  }

  override rescan(): void {
    this.#progress = undefined;
  }

  override get isSettled(): boolean {
    return this.#now.loaded.size === this.#now.sources.length;
  }

  /** Until a module is loaded, it counts under every name that it claims. */
  override get modules(): string[] {
    const { sources, loaded } = this.#now;
    const custom = sources.flatMap((source) => {
      const module = loaded.get(source);
      if (!module) return [...source.claims];
      return "definitions" in module && module.definitions.size ? [module.name] : [];
    });
    return [...new Set([...this.builtIn.modules, ...custom])].sort();
  }

  /** One that failed to load counts too, so that a template which calls it learns why. */
  override hasModule(name: string): boolean {
    if (this.builtIn.hasModule(name)) return true;
    const { sources, loaded } = this.#now;
    return sources.some((source) => loaded.get(source)?.name === name || source.claims.has(name));
  }

  override async settle(): Promise<void> {
    await this.#load(this.#now.sources);
  }

  async #load(sources: readonly Found<K>[]): Promise<void> {
    const progress = this.#now;
    for (const source of sources) {
      const underWay = progress.started.get(source);
      if (underWay && this.within) continue;
      const done = underWay ?? Promise.resolve().then(() => this.#loadOne(source, progress));
      progress.started.set(source, done);
      await done;
    }
  }

  async #loadOne(source: Found<K>, progress: Progress<K, Definition>): Promise<void> {
    const { load, log } = this.loading;
    const module = await load(source, new CustomCatalogue(this.builtIn, this.loading, progress)).catch(
      (error): Loaded<Definition> => ({
        name: source.name,
        problem: error instanceof UserError ? error : new UserError(messageOf(error), { file: shownPath(source.file) }),
      }),
    );
    if ("problem" in module && !module.declined)
      log.warning(`The custom module '${source.name}' did not load. ${module.problem.message}`);
    progress.loaded.set(source, module);
  }

  #claiming(module: string): Found<K>[] {
    return this.#now.sources.filter(({ claims }) => claims.has(module));
  }

  /** The definitions of each loaded module of that name, the first winning. */
  #named(name: string): ReadonlyMap<string, Definition>[] {
    const { sources, loaded } = this.#now;
    return sources.flatMap((source) => {
      const module = loaded.get(source);
      return module?.name === name && "definitions" in module ? [module.definitions] : [];
    });
  }

  override async module(name: string): Promise<Map<string, Definition>> {
    if (!this.#now.sources.length) return this.builtIn.module(name);
    const progress = this.#now;
    await this.#load(this.#claiming(name));
    if (!this.builtIn.hasModule(name) && !this.#named(name).length) await this.settle();
    if (progress !== this.#now) return this.module(name);
    const custom = this.#named(name).toReversed();
    const entries = custom.flatMap((one) =>
      [...one].map(([own, definition]) => [`${name}.${own}`, definition] as const),
    );
    return new Map([...(await this.builtIn.module(name)), ...entries]);
  }

  override peek(name: string): Definition | undefined {
    const { sources, loaded } = this.#now;
    if (!sources.length) return this.builtIn.peek(name);
    const module = moduleOf(name);
    if (this.#claiming(module).some((source) => !loaded.has(source))) return undefined;
    const own = name.slice(module.length + 1);
    const custom = this.#named(module).find((definitions) => definitions.has(own));
    return custom?.get(own) ?? this.builtIn.peek(name);
  }

  override async find(name: string): Promise<Definition | undefined> {
    const found = await super.find(name);
    if (found) return found;
    // A long run may have synced since it began.
    if (findSources(this.loading.config, this.loading.kind) === this.#now.sources) return undefined;
    this.rescan();
    return super.find(name);
  }

  override whyMissing(name: string): string | undefined {
    const wanted = moduleOf(name);
    const problems = [...this.#now.loaded].flatMap(([{ claims }, module]) =>
      "problem" in module && (claims.has(wanted) || module.name === wanted) ? [module] : [],
    );
    const told = problems.map(({ declined, problem }) =>
      declined ? `Its module declined to load. ${problem.message}` : `Its module did not load. ${problem.message}`,
    );
    return told.join("\n") || this.builtIn.whyMissing(name);
  }

  override async get(name: string): Promise<Definition> {
    const found = await this.find(name);
    const why = found ? undefined : this.whyMissing(name);
    if (why) throw new UnknownFunctionError(`The ${this.noun} '${name}' is not available. ${why}`);
    return found ?? super.get(name);
  }

  override async all(): Promise<Map<string, Definition>> {
    await this.settle();
    return super.all();
  }
}

const NOUNS: Record<Kind, string> = {
  modules: "function",
  states: "state",
  runners: "runner",
  grains: "grains function",
  pillar: "ext_pillar",
  beacons: "beacon",
  utils: "utility function",
  proxy: "proxy function",
};

/** The custom modules of a kind, loaded in this process and kept for one job. `context` is asked when one loads. */
export function customCatalogue<K extends Kind>(
  kind: K,
  { config, log }: Pick<WritingContext, "config" | "log">,
  context: () => WritingContext,
  builtIn = new Catalogue<Definitions[K]>(NOUNS[kind], {}),
): Catalogue<Definitions[K]> {
  const field = kind === "modules" ? "functions" : kind === "states" ? "states" : undefined;
  return new CustomCatalogue<K, Definitions[K]>(builtIn, {
    ...{ config, log, kind },
    load: async (source, meanwhile) =>
      (await source.language.loader())(source, field ? { ...context(), [field]: meanwhile } : context()),
  });
}

/** For the kinds that a context has no catalogue of, such as `customOf(context, "beacons").find("mine.beacon")`. */
export const customOf = <K extends Kind>(context: WritingContext, kind: K): Catalogue<Definitions[K]> =>
  customCatalogue(kind, context, () => context);
